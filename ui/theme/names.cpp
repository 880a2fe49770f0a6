#include "ui/theme/names.h"

#include <QFontMetrics>
#include <QStringList>

namespace lowerdeck {

QString elidedName(const QString& name, const QFontMetrics& metrics, int width) {
  const auto fits = [&](const QString& text) { return metrics.horizontalAdvance(text) <= width; };
  if (fits(name)) return name;
  // TensorFlow's converter joins the names of the operators that it fuses.
  QStringList parts = name.section(';', 0, 0).split('/', Qt::SkipEmptyParts);
  if (parts.size() < 2 || name.contains(' '))
    return metrics.elidedText(name, Qt::ElideMiddle, width);

  // A last part without a number mostly names the kind of operator, so it is the first to go.
  const bool endsInKind = parts.size() > 2 && !parts.back().back().isDigit();
  const QString kind = endsInKind ? '/' + parts.takeLast() : QString();
  QString kept = parts.takeLast();
  while (parts.size() > 1 && fits("…/" + parts.back() + '/' + kept))
    kept.prepend(parts.takeLast() + '/');
  kept.prepend("…/");
  return fits(kept + kind) ? kept + kind : metrics.elidedText(kept, Qt::ElideLeft, width);
}

}  // namespace lowerdeck
