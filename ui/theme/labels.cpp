#include "ui/theme/labels.h"

#include <QEvent>
#include <QPainter>
#include <utility>

#include "ui/theme/names.h"
#include "ui/theme/text.h"

namespace lowerdeck {

PlainLabel::PlainLabel(const QString& text, const QFont& font, theme::Color color, QWidget* parent)
    : QLabel(parent), color_(color) {
  setTextFormat(Qt::PlainText);
  setText(text);
  setFont(font);
  restyle();
  theme::onChange(this, [this] { restyle(); });
}

void PlainLabel::setColor(theme::Color color) {
  if (std::exchange(color_, color) != color) restyle();
}

void PlainLabel::restyle() {
  setStyleSheet(QString("lowerdeck--PlainLabel { color: %1; }").arg(color_().name()));
}

QSize ElidedLabel::minimumSizeHint() const { return {0, QLabel::minimumSizeHint().height()}; }

bool ElidedLabel::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
  }
  return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(palette().color(foregroundRole()));
  const QRect area = contentsRect();
  // Measured widths are rounded, so text that just fits is left alone.
  const bool isSentence =
      text().contains(' ') && fontMetrics().horizontalAdvance(text()) > area.width();
  painter.drawText(area, static_cast<int>(alignment()) | Qt::TextSingleLine,
                   isSentence ? fontMetrics().elidedText(text(), Qt::ElideRight, area.width())
                              : elidedName(text(), fontMetrics(), area.width()));
}

EmptyState::EmptyState(const QString& text, QWidget* parent)
    : PlainLabel(text, theme::bodyFont(), theme::kMuted, parent) {
  setAlignment(Qt::AlignCenter);
  setWordWrap(true);
  setMargin(2 * theme::kMargin);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
}

}  // namespace lowerdeck
