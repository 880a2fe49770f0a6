#include "ui/shell/desktop/recent_menu.h"

#include <QFileInfo>

namespace lowerdeck {

RecentMenu::RecentMenu(QWidget* parent) : QMenu("Open &Recent", parent) {
  setFiles({});
  // Later, since it deletes the action that was clicked.
  connect(this, &RecentMenu::cleared, this, [this] { setFiles({}); }, Qt::QueuedConnection);
}

void RecentMenu::setFiles(const QStringList& paths) {
  constexpr int kFolderWidth = 320;
  clear();
  for (const QString& path : paths) {
    const QFileInfo file(path);
    // Models are often all called model.onnx, so the folder tells them apart.
    QString text = file.fileName() + "  –  " +
                   fontMetrics().elidedText(file.path(), Qt::ElideMiddle, kFolderWidth);
    text = QString("&%1  ").arg((actions().size() + 1) % 10) + text.replace('&', "&&");
    addAction(text, this, [this, path] { emit chosen(path); });
  }
  addSeparator();
  addAction("&Clear the List", this, &RecentMenu::cleared);
  menuAction()->setEnabled(!paths.isEmpty());
}

}  // namespace lowerdeck
