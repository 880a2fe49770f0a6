#pragma once

#include <QMainWindow>

#include "core/project/recipe.h"
#include "ui/shell/actions.h"

class QSplitter;
class QStackedWidget;

namespace lowerdeck {

class Document;
class Editing;
class FileCommands;
class RecentMenu;
class StepsWorkspace;

// The menus, the tool bar, the three workspaces and the status bar around one document.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  // The document must outlive the window.
  explicit MainWindow(Document& document, QWidget* parent = nullptr);

  Workspace workspace() const;
  void showWorkspace(Workspace workspace);
  StepsWorkspace& steps() const { return *steps_; }
  RecentMenu& recentMenu() const { return *recent_; }
  QSplitter* columnsIn(Workspace workspace) const;
  // Keeps unsaved work in the folder, and offers what a crash has left there.
  void startRecovery(const std::filesystem::path& folder);
  void offerLastWork(const std::filesystem::path& file);

 signals:
  // By the user, in the View menu.
  void themeChosen();
  void layoutReset();

 protected:
  void closeEvent(QCloseEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addWorkspaces();
  void addFileMenu();
  void addEditMenu();
  void addViewAndStepMenus();
  void addHelpMenu();
  void addLookActions();
  void addThemeMenu(QMenu& menu);
  void focusPanel(int direction);
  void addFeatureActions();
  // Adds a group of actions after those that the menu has.
  void addToMenu(Menu menu, const QList<QAction*>& actions, Enabled enabled = Enabled::WithModel);
  QMenu* menuOf(Menu menu) const;
  void followRecipe();
  void choosePrecision(Precision precision);
  void editSamples();
  void editOptions();

  Document& document_;
  FileCommands* files_;
  QStackedWidget* workspaces_;
  StepsWorkspace* steps_;
  Editing* editing_ = nullptr;
  RecentMenu* recent_ = nullptr;
  Actions actions_;
  QList<QAction*> needModel_;
  bool mayClose_ = false;
};

}  // namespace lowerdeck
