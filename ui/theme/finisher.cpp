#include "ui/theme/finisher.h"

#include <QFileDialog>
#include <QFocusEvent>
#include <QHeaderView>
#include <QTreeView>

#include "ui/theme/keyboard.h"

namespace lowerdeck::theme {
namespace {

// The desktop's own dialog has none of these widgets.
void fitColumns(QFileDialog& dialog) {
  const auto* files = dialog.findChild<QTreeView*>("treeView");
  if (!files) return;
  files->header()->setStretchLastSection(false);
  files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  files->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  dialog.resize(dialog.size().expandedTo({860, 520}));
  if (auto* sidebar = dialog.findChild<QWidget*>("sidebar")) sidebar->setMinimumWidth(130);
}

}  // namespace

bool Finisher::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Show) {
    if (auto* dialog = qobject_cast<QFileDialog*>(watched)) fitColumns(*dialog);
  } else if (event->type() == QEvent::FocusIn && watched->isWidgetType()) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    if (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason)
      showFocusRing(*static_cast<QWidget*>(watched));
  }
  return false;
}

}  // namespace lowerdeck::theme
