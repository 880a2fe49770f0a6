#include "ui/theme/tall_dialog.h"

#include <QBoxLayout>
#include <QScreen>
#include <QScrollArea>
#include <algorithm>

namespace lowerdeck {

void scrollIfTooTall(QWidget& dialog, QWidget& rows) {
  constexpr int kFrameRoom = 60;
  const QWidget* window = dialog.parentWidget();
  const int room = std::min(dialog.screen()->availableSize().height() - kFrameRoom,
                            window ? window->height() : QWIDGETSIZE_MAX);
  if (dialog.sizeHint().height() <= room) return;
  auto* area = new QScrollArea;
  area->setAccessibleName(dialog.windowTitle());
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setWidgetResizable(true);
  delete dialog.layout()->replaceWidget(&rows, area);
  static_cast<QBoxLayout*>(dialog.layout())->setStretchFactor(area, 1);
  area->setWidget(&rows);
  dialog.resize(std::max(dialog.minimumWidth(), rows.sizeHint().width()) + kFrameRoom, room);
}

}  // namespace lowerdeck
