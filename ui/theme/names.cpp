#include "ui/theme/names.h"

#include <QFontMetrics>
#include <QRegularExpression>
#include <QStringList>

namespace lowerdeck {

QString elidedName(const QString& name, const QFontMetrics& metrics, int width) {
  const auto fits = [&](const QString& text) { return metrics.horizontalAdvance(text) <= width; };
  if (fits(name)) return name;
  // TensorFlow's converter joins the names of the operators that it fuses.
  QStringList parts = name.section(';', 0, 0).split('/', Qt::SkipEmptyParts);
  if (parts.size() < 2 || name.contains(' '))
    return metrics.elidedText(name, Qt::ElideMiddle, width);

  // Counters tell rows apart, so they stay. What comes before the first one is the same for many.
  static const QRegularExpression kCounter(R"((^|[_.\-])\d|[a-z]{2}\d+$)");
  const auto counts = [](const QString& part) { return part.contains(kCounter); };
  const auto text = [&] { return "…/" + parts.join('/'); };
  if (!name.startsWith('/') || !counts(parts.front())) parts.removeFirst();
  while (!fits(text()) && parts.size() > 1 && !counts(parts.front())) parts.removeFirst();
  if (fits(text())) return text();
  // The last part mostly names the kind of operator.
  static const QRegularExpression kNumbered(R"([_.\-]\d)");
  if (parts.size() > 1 && !parts.back().contains(kNumbered)) parts.removeLast();
  QString shortened = text();
  for (int letters = 8; letters > 0 && !fits(shortened); --letters)
    shortened = text().replace(
        QRegularExpression(QString("([A-Za-z]{%1})[A-Za-z]{3,}").arg(letters)), "\\1…");
  return fits(shortened) ? shortened : metrics.elidedText(shortened, Qt::ElideLeft, width);
}

}  // namespace lowerdeck
