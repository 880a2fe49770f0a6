#pragma once

#include <QObject>

#include "ui/shell/desktop/preferences.h"

namespace lowerdeck {

class Document;
class MainWindow;

// Gives a window the layout and the recent files of a settings file, and keeps that file up to
// date. A window without one neither reads nor writes any settings.
class WindowMemory : public QObject {
  Q_OBJECT

 public:
  // The window owns it. Make it before the window is shown.
  WindowMemory(MainWindow& window, Document& document, QString path);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void restoreLayout(const Preferences& preferences);
  void noteOpenFile();

  MainWindow& window_;
  Document& document_;
  QString path_;
  QString noted_;
  QMap<QString, QList<int>> columns_;  // Those that the user has set.
};

}  // namespace lowerdeck
