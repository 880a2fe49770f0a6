#include "ui/panels/edit/stale_veil.h"

#include <QPainter>

#include "ui/state/document.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

StaleVeil::StaleVeil(const Document& document, QWidget* parent) : QWidget(parent) {
  setAccessibleName("Stale results");
  setAttribute(Qt::WA_TransparentForMouseEvents);
  parent->installEventFilter(this);
  hide();
  for (const auto signal : {&Document::recipeChanged, &Document::conversionChanged}) {
    connect(&document, signal, this, [this, &document] {
      setGeometry(parentWidget()->rect());
      raise();
      setVisible(document.isStale());
    });
  }
}

bool StaleVeil::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) setGeometry(parentWidget()->rect());
  return false;
}

void StaleVeil::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  QColor veil = theme::kPanel();
  veil.setAlphaF(0.45F);
  painter.fillRect(rect(), veil);

  const QString text = "Stale: this is from before the last change, and is being redone";
  QRectF label(0, 0, fontMetrics().horizontalAdvance(text) + 2 * theme::kMargin, theme::kRowHeight);
  label.moveCenter({width() / 2.0, height() * 0.8});
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme::kWarning());
  painter.setBrush(theme::kNotice());
  painter.drawRoundedRect(label, label.height() / 2, label.height() / 2);
  painter.setPen(theme::kText());
  painter.drawText(label, Qt::AlignCenter, text);
}

}  // namespace lowerdeck
