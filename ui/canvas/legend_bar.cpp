#include "ui/canvas/legend_bar.h"

#include <QPainter>

#include "ui/theme/theme.h"

namespace lowerdeck {

double paintLegend(QPainter& painter, const Legend& legend, QPointF start) {
  constexpr double kSwatch = 11;
  constexpr double kScaleWidth = 140;
  double x = start.x();
  painter.setFont(theme::smallFont());
  const auto write = [&](const QString& text, const QColor& color, double gap) {
    painter.setPen(color);
    painter.drawText(QPointF(x, start.y() + 4), text);
    x += QFontMetricsF(painter.font()).horizontalAdvance(text) + gap;
  };
  const auto fill = [&](double width, const QBrush& brush) {
    painter.fillRect(QRectF(x, start.y() - kSwatch / 2, width, kSwatch), brush);
    x += width + 6;
  };

  write(legend.title, theme::kText, 16);
  if (legend.isScale) {
    write(legend.entries.front().text, theme::kMuted, 6);
    QLinearGradient scale(x, 0, x + kScaleWidth, 0);
    for (size_t i = 0; i < legend.entries.size(); ++i) {
      scale.setColorAt(static_cast<double>(i) / static_cast<double>(legend.entries.size() - 1),
                       legend.entries[i].color);
    }
    fill(kScaleWidth, scale);
    write(legend.entries.back().text, theme::kMuted, 0);
  } else {
    for (const auto& [color, text] : legend.entries) {
      fill(kSwatch, color);
      write(text, theme::kMuted, 14);
    }
  }
  return x - start.x();
}

LegendBar::LegendBar(QWidget* parent) : QWidget(parent) {
  setFixedHeight(kLegendHeight);
  setAccessibleName("Legend");
  hide();
}

void LegendBar::setColoring(const Coloring& coloring) {
  coloring_ = coloring;
  const Legend legend = coloring.legend();
  QStringList words{legend.title};
  for (const Legend::Entry& entry : legend.entries) {
    if (!entry.text.isEmpty()) words << entry.text;
  }
  setAccessibleDescription(words.join(", "));
  setVisible(coloring.by() != ColorBy::Operator);
  update();
}

void LegendBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme::kChrome());
  painter.fillRect(0, 0, width(), 1, theme::kBorder());
  paintLegend(painter, coloring_.legend(), {theme::kMargin, height() / 2.0});
}

}  // namespace lowerdeck
