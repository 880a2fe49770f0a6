#pragma once

#include <QMenu>

namespace lowerdeck {

// File › Open Recent. It is grey while it has no files.
class RecentMenu : public QMenu {
  Q_OBJECT

 public:
  explicit RecentMenu(QWidget* parent);

  void setFiles(const QStringList& paths);

 signals:
  void chosen(const QString& path);
  void cleared();
};

}  // namespace lowerdeck
