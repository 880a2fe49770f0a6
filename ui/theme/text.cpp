#include "ui/theme/text.h"

#include <QLocale>
#include <cmath>

#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

QString withMinusSign(QString number) {
  return number.startsWith('-') ? number.replace(0, 1, QChar(0x2212)) : number;
}

}  // namespace

QString qText(std::string_view utf8) { return QString::fromUtf8(QByteArrayView(utf8)); }

QString menuText(std::string_view utf8) { return qText(utf8).replace('&', "&&"); }

QString plainToolTip(const QString& text) {
  return "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString numberText(double value, int digits) {
  QLocale locale = QLocale::c();
  locale.setNumberOptions(QLocale::OmitGroupSeparator | QLocale::OmitLeadingZeroInExponent);
  return withMinusSign(locale.toString(value, 'g', digits).remove('+'));
}

QString integerText(int64_t value) {
  return withMinusSign(QLocale(QLocale::English).toString(static_cast<qlonglong>(value)));
}

QString magnitudeText(double value) {
  for (const char* unit : {"", " K", " M"}) {
    if (std::abs(value) < 999.5) return numberText(value, 3) + unit;
    value /= 1000;
  }
  return numberText(value, 4) + " G";
}

QString decibelText(double sqnrDb) {
  if (sqnrDb >= Difference::kMaxSqnrDb) return "exact";
  return withMinusSign(QString::number(sqnrDb, 'f', 1)) + " dB";
}

QString percentText(double fraction, int decimals) {
  return QString::number(100 * fraction, 'f', decimals) + '%';
}

}  // namespace lowerdeck
