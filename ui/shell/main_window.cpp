#include "ui/shell/main_window.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

#include "ui/panels/compare/compare_workspace.h"
#include "ui/panels/quantization/quantization_workspace.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/plots/view_export.h"
#include "ui/shell/banner.h"
#include "ui/shell/demo.h"
#include "ui/shell/desktop/manual.h"
#include "ui/shell/desktop/recent_menu.h"
#include "ui/shell/desktop/shortcut_list.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/handover/handover_actions.h"
#include "ui/shell/messages.h"
#include "ui/shell/model_options_dialog.h"
#include "ui/shell/samples_dialog.h"
#include "ui/shell/session/editing.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/tool_bar.h"
#include "ui/state/document.h"
#include "ui/theme/keyboard.h"
#include "ui/theme/notice_bar.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr QSize kPreferredSize(1440, 900);
constexpr int kTitleBarRoom = 60;

// Empty unless one local file is being dragged.
QString draggedFile(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.size() == 1 ? urls.front().toLocalFile() : QString();
}

void listExportableViews(QMenu& menu, const QWidget& window) {
  menu.clear();
  for (QAction* action : exportActionsIn(window)) {
    const QString name = static_cast<QWidget*>(action->parent())->accessibleName();
    menu.addAction(name + "…", action, &QAction::trigger);
  }
  menu.setEnabled(!menu.isEmpty());
}

}  // namespace

MainWindow::MainWindow(Document& document, QWidget* parent)
    : QMainWindow(parent),
      document_(document),
      files_(new FileCommands(document, this)),
      workspaces_(new QStackedWidget),
      steps_(new StepsWorkspace(document)) {
  for (const char* title : {"&File", "&Edit", "&View", "&Step", "&Tools", "&Help"})
    menuBar()->addMenu(title);
  addWorkspaces();
  addFileMenu();
  addEditMenu();
  addViewAndStepMenus();
  addFeatureActions();
  addLookActions();
  addHelpMenu();
  menuOf(Menu::File)->addSeparator();
  menuOf(Menu::File)->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

  auto* tools = new ToolBar(document, actions_);
  addToolBar(tools);
  setStatusBar(new StatusBar(document));
  setAcceptDrops(true);
  // Without a display the screen is a small make-believe one, and sets no limit.
  const bool hasDisplay = QApplication::platformName() != "offscreen";
  const QSize room = hasDisplay ? screen()->availableSize() : 2 * kPreferredSize;
  resize(kPreferredSize.boundedTo(room));
  // Or the title bar would push the status bar off the screen.
  if (room.height() < kPreferredSize.height() + kTitleBarRoom) setWindowState(Qt::WindowMaximized);

  connect(tools, &ToolBar::precisionRequested, this, &MainWindow::choosePrecision);
  connect(&document, &Document::recipeChanged, this, &MainWindow::followRecipe);
  connect(&document, &Document::failed, this,
          [this](const QString& title, const QString& text) { showMessage(this, title, text); });
  followRecipe();
  showWorkspace(Workspace::Steps);
}

// One line for each feature that brings actions of its own.
void MainWindow::addFeatureActions() {
  addToMenu(Menu::File, makeExportActions(document_, *files_), Enabled::WithModel);
  addToMenu(Menu::File, steps_->exportActions(), Enabled::ByItself);
  addToMenu(Menu::View, steps_->viewActions(), Enabled::ByItself);
  addToMenu(Menu::Step, steps_->stepActions(), Enabled::ByItself);
  addToMenu(Menu::Tools, {makeReportAction(document_, *files_, this)}, Enabled::ByItself);
  addToMenu(Menu::Tools, {makeDiffAction(document_, this)}, Enabled::ByItself);
  addToMenu(Menu::Tools, {makeBoardAction(document_, this)}, Enabled::WithModel);
}

QMenu* MainWindow::menuOf(Menu menu) const {
  return menuBar()->actions().at(static_cast<int>(menu))->menu();
}

void MainWindow::addToMenu(Menu menu, const QList<QAction*>& actions, Enabled enabled) {
  if (!menuOf(menu)->isEmpty()) menuOf(menu)->addSeparator();
  menuOf(menu)->addActions(actions);
  if (enabled == Enabled::WithModel) needModel_ << actions;
}

void MainWindow::addWorkspaces() {
  workspaces_->addWidget(steps_);
  for (ResultWorkspace* workspace : std::initializer_list<ResultWorkspace*>{
           new QuantizationWorkspace(document_), new CompareWorkspace(document_)}) {
    workspaces_->addWidget(workspace);
    connect(workspace, &ResultWorkspace::samplesRequested, this, &MainWindow::editSamples);
    connect(workspace, &ResultWorkspace::int8Requested, this,
            [this] { choosePrecision(Precision::Int8); });
  }
  auto* banner = new Banner(document_);
  connect(banner, &Banner::samplesRequested, this, &MainWindow::editSamples);
  connect(banner, &Banner::optionsRequested, this, &MainWindow::editOptions);
  connect(banner, &Banner::stepsRequested, this, [this] { showWorkspace(Workspace::Steps); });
  workspaces_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  QWidget* results = stackOf({workspaces_});
  setCentralWidget(stackOf({banner, results}));
  editing_ = new Editing(document_, *files_, *steps_, *results, this);
  static_cast<QBoxLayout*>(centralWidget()->layout())->insertWidget(0, editing_);
  connect(banner, &Banner::editsRequested, editing_, &Editing::showEditList);
}

void MainWindow::startRecovery(const std::filesystem::path& folder) {
  editing_->startRecovery(folder);
}

void MainWindow::offerLastWork(const std::filesystem::path& file) {
  auto* bar = new NoticeBar("Last work");
  static_cast<QBoxLayout*>(centralWidget()->layout())->insertWidget(0, bar);
  bar->say("↺", theme::kAccent, "Last time you worked on " + qText(file.string()) + '.');
  bar->offer("Open it", [this, file] { files_->open(file); });
  bar->offerHiding();
  connect(&document_, &Document::opened, bar, [this, bar] {
    if (document_.recipePath() != demoRecipePath()) bar->hide();
  });
}

void MainWindow::addFileMenu() {
  QMenu* menu = menuOf(Menu::File);
  actions_.open =
      menu->addAction("&Open…", QKeySequence::Open, files_, &FileCommands::chooseAndOpen);
  recent_ = new RecentMenu(menu);
  menu->addMenu(recent_);
  connect(recent_, &RecentMenu::chosen, files_,
          [this](const QString& path) { files_->open(path.toStdString()); });
  menu->addAction("Open the &Demo", files_, [this] { files_->open(demoRecipePath()); });
  menu->addSeparator();
  needModel_ << menu->addAction("&Save Recipe", QKeySequence::Save, files_,
                                [this] { files_->save(); });
  needModel_ << menu->addAction("Save Recipe &As…", QKeySequence("Ctrl+Shift+S"), files_,
                                [this] { files_->saveAs(); });
  menu->addAction(needModel_.emplace_back(editing_->copyAsCommand()));
  actions_.exportModel =
      menu->addAction("&Export…", QKeySequence("Ctrl+E"), files_, &FileCommands::chooseAndExport);
  needModel_ << actions_.exportModel;
  QMenu* views = menu->addMenu("Export &Plot or Table");
  connect(menu, &QMenu::aboutToShow, this, [this, views] { listExportableViews(*views, *this); });
}

void MainWindow::addEditMenu() {
  QMenu* menu = menuOf(Menu::Edit);
  actions_.undo = menu->addAction("&Undo", QKeySequence::Undo, &document_, &Document::undo);
  actions_.redo = menu->addAction("&Redo", &document_, &Document::redo);
  actions_.redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  menu->addSeparator();
  menu->addAction(makeCopyAction(this));
  menu->addSeparator();
  actions_.samples =
      menu->addAction("&Samples…", QKeySequence("Ctrl+D"), this, &MainWindow::editSamples);
  actions_.options =
      menu->addAction("&Model Options…", QKeySequence("Ctrl+,"), this, &MainWindow::editOptions);
  needModel_ << actions_.samples << actions_.options;
  addToMenu(Menu::Edit, editing_->editActions());
}

void MainWindow::addViewAndStepMenus() {
  QMenu* view = menuOf(Menu::View);
  auto* group = new QActionGroup(this);
  const std::array names{"&Steps", "&Quantization", "&Compare"};
  for (size_t i = 0; i < names.size(); ++i) {
    QAction* action = view->addAction(names[i], QKeySequence(QString("Ctrl+%1").arg(i + 1)), this,
                                      [this, i] { showWorkspace(static_cast<Workspace>(i)); });
    action->setCheckable(true);
    actions_.workspaces[i] = group->addAction(action);
  }
  for (QAction* action : steps_->viewActions() + steps_->stepActions()) {
    connect(action, &QAction::triggered, this, [this] { showWorkspace(Workspace::Steps); });
  }
}

void MainWindow::addHelpMenu() {
  QMenu* menu = menuOf(Menu::Help);
  menu->addAction("&Manual", this, [this] { showManual(this); });
  menu->addAction("&Keyboard Shortcuts", Qt::Key_F1, this,
                  [this] { showShortcutList(*menuBar()); });
  menu->addAction("&About Lowerdeck", this, [this] {
    QMessageBox::about(
        this, "About Lowerdeck",
        "Lowerdeck " + QApplication::applicationVersion() +
            "\n\nConverts between ONNX, TFLite and MNN, one visible rewrite at a time.\n\n"
            "Built with Qt, QCustomPlot, ONNX and ONNX Runtime.");
  });
  menu->addAction("About &Qt", qApp, &QApplication::aboutQt);
}

Workspace MainWindow::workspace() const {
  return static_cast<Workspace>(workspaces_->currentIndex());
}

void MainWindow::showWorkspace(Workspace workspace) {
  const bool changed = workspace != this->workspace() || !isVisible();
  workspaces_->setCurrentIndex(static_cast<int>(workspace));
  if (changed) workspaces_->currentWidget()->setFocus();
  actions_.workspaces.at(static_cast<size_t>(workspace))->setChecked(true);
}

void MainWindow::followRecipe() {
  for (QAction* action : std::as_const(needModel_)) action->setEnabled(document_.isOpen());
  actions_.undo->setEnabled(document_.history().canUndo());
  actions_.redo->setEnabled(document_.history().canRedo());
  const std::filesystem::path& file =
      document_.recipePath().empty() ? document_.recipe().model : document_.recipePath();
  setWindowTitle(document_.isOpen() ? qText(file.filename().string()) + "[*] – Lowerdeck"
                                    : "Lowerdeck[*]");
  setWindowModified(document_.history().isModified());
}

void MainWindow::choosePrecision(Precision precision) {
  Recipe recipe = document_.recipe();
  if (precision == recipe.quantize) return;
  if (needsSamples(precision) && recipe.calibration.empty()) {
    return (new SamplesDialog(document_, precision, this))->open();
  }
  recipe.quantize = precision;
  document_.setRecipe(recipe);
}

void MainWindow::editSamples() {
  (new SamplesDialog(document_, document_.recipe().quantize, this))->open();
}

void MainWindow::editOptions() { (new ModelOptionsDialog(document_, this))->open(); }

void MainWindow::closeEvent(QCloseEvent* event) {
  const bool losesWork = document_.history().isModified() || document_.isExporting();
  if (mayClose_ || !losesWork) return event->accept();
  event->ignore();
  files_->afterAskingToStopExport([this] {
    files_->afterAskingToSave([this] {
      mayClose_ = true;
      close();
    });
  });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!draggedFile(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Never a move, after which the file manager would delete the model.
  event->setDropAction(Qt::CopyAction);
  event->accept();
  files_->open(draggedFile(*event).toStdString());
}

}  // namespace lowerdeck
