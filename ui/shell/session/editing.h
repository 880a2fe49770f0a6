#pragma once

#include <QList>
#include <QWidget>
#include <filesystem>

class QAction;

namespace lowerdeck {

class Document;
class EditActions;
class FileCommands;
class NoticeBar;
class Recovery;
class StepsWorkspace;

// All that a window needs for editing and for looking after its recipe. As a widget it is the bars
// that report an edit, a changed source and work to recover.
class Editing : public QWidget {
  Q_OBJECT

 public:
  // `results` is marked while it is stale.
  Editing(Document& document, FileCommands& files, StepsWorkspace& steps, QWidget& results,
          QWidget* window);

  const QList<QAction*>& editActions() const;
  QAction* copyAsCommand() const { return copyAsCommand_; }
  void showEditList();
  void startRecovery(const std::filesystem::path& folder);

 private:
  void copyCommand();

  Document& document_;
  FileCommands& files_;
  EditActions* actions_;
  Recovery* recovery_;
  NoticeBar* copied_;
  QAction* copyAsCommand_;
};

}  // namespace lowerdeck
