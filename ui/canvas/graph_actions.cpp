#include "ui/canvas/graph_actions.h"

#include <QActionGroup>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QMenu>
#include <QMessageBox>
#include <QToolButton>
#include <array>

#include "ui/canvas/pane_pair.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

void showExportFailure(QWidget* window, const Error& error) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "Nothing was exported", qText(error.message),
                              QMessageBox::Ok, window);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

QToolButton* makeHeaderButton(const QString& text, const QString& name) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setAccessibleName(name);
  return button;
}

}  // namespace

GraphActions::GraphActions(PanePair& panes, JobRunner& jobs)
    : QObject(&panes),
      panes_(panes),
      jobs_(jobs),
      find_(add("F&ind Node…", {Qt::Key_Slash, Qt::CTRL | Qt::SHIFT | Qt::Key_F},
                [&panes] { panes.startFinding(); })),
      open_(add("O&pen Block or Body", {Qt::Key_Plus}, [&panes] { panes.openSelection(); })),
      leave_(add("Lea&ve Body\tBackspace", {}, [&panes] { panes.leaveBody(); })),
      fold_(add("Fold Bloc&k", {Qt::Key_Minus}, [&panes] { panes.foldSelection(); })),
      foldAll_(add("Fol&d All Blocks", {Qt::Key_Comma}, [&panes] { panes.setAllFolded(true); })),
      unfoldAll_(
          add("&Unfold All Blocks", {Qt::Key_Period}, [&panes] { panes.setAllFolded(false); })),
      exportGraph_(add("Export &Graph…", {}, [this] { chooseFile(/*pair=*/false); })),
      exportPair_(add("Export &Before and After…", {}, [this] { chooseFile(/*pair=*/true); })),
      colorMenu_(new QMenu("Colou&r By", &panes)) {
  addColorMenu();
  connect(&panes, &PanePair::viewChanged, this, &GraphActions::refresh);
}

QAction* GraphActions::add(const QString& text, const QList<QKeySequence>& keys,
                           std::function<void()> run) {
  auto* action = new QAction(text, this);
  action->setShortcuts(keys);
  connect(action, &QAction::triggered, this, std::move(run));
  panes_.addAction(action);
  return action;
}

// In the order of ColorBy.
void GraphActions::addColorMenu() {
  constexpr std::array kNames{"&Operator",    "&Error",     "&Multiply-Adds", "&Weight Size",
                              "Output &Size", "&Precision", "&Accelerator"};
  auto* group = new QActionGroup(this);
  for (size_t i = 0; i < kNames.size(); ++i) {
    QAction* action = colorMenu_->addAction(
        kNames.at(i), this, [this, i] { panes_.setColorBy(static_cast<ColorBy>(i)); });
    action->setCheckable(true);
    group->addAction(action);
  }
}

QList<QAction*> GraphActions::viewActions() const {
  return {find_, colorMenu_->menuAction(), fold_, open_, leave_, foldAll_, unfoldAll_};
}

void GraphActions::refresh() {
  const SceneItem* item = panes_.selectedItem();
  for (QAction* action : {find_, exportGraph_, colorMenu_->menuAction()}) {
    action->setEnabled(panes_.hasGraph());
  }
  exportPair_->setEnabled(panes_.hasGraph() && panes_.isPaired());
  open_->setEnabled(item && item->firstCard().canOpen());
  leave_->setEnabled(panes_.isInBody());
  fold_->setEnabled(item && !item->scope.isEmpty());
  foldAll_->setEnabled(panes_.hasBlocks());
  unfoldAll_->setEnabled(panes_.hasBlocks());
  colorMenu_->actions().at(static_cast<int>(panes_.colorBy()))->setChecked(true);
}

void GraphActions::fillContextMenu(QMenu& menu) const {
  for (const QList<QAction*>& group : {viewActions(), exportActions()}) {
    menu.addSeparator();
    for (QAction* action : group) {
      if (action->isEnabled()) menu.addAction(action);
    }
  }
}

QWidget* GraphActions::makeButtons() {
  QToolButton* find = makeHeaderButton("Find", "Find in graph");
  find->setToolTip("Find a node by name, operator or shape (/)");
  connect(find, &QToolButton::clicked, find_, &QAction::trigger);
  QToolButton* view = makeHeaderButton("View", "Graph options");
  view->setToolTip("Colour, fold and export the graph");
  auto* menu = new QMenu(view);
  menu->addActions(viewActions().mid(1));
  menu->addSeparator();
  menu->addActions(exportActions());
  connect(view, &QToolButton::clicked, menu,
          [menu, view] { menu->popup(view->mapToGlobal(view->rect().bottomLeft())); });

  auto* buttons = new QWidget;
  auto* row = new QHBoxLayout(buttons);
  row->setContentsMargins({});
  row->setSpacing(4);
  row->addWidget(find);
  row->addWidget(view);
  connect(find_, &QAction::enabledChanged, buttons, &QWidget::setEnabled);
  return buttons;
}

void GraphActions::chooseFile(bool pair) {
  const QStringList filters{"SVG (*.svg)", "PNG (*.png)", "PDF (*.pdf)"};
  auto* dialog =
      new QFileDialog(panes_.window(), pair ? "Export Before and After" : "Export Graph");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix("svg");
  dialog->selectFile(pair ? "before_and_after" : "graph");
  connect(dialog, &QFileDialog::filterSelected, dialog,
          [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.left(3).toLower()); });
  connect(dialog, &QDialog::accepted, this, [this, dialog, pair] {
    exportPicture(dialog->selectedFiles().value(0), pair, [this](const Result<void>& saved) {
      if (!saved && !saved.error().cancelled) showExportFailure(panes_.window(), saved.error());
    });
  });
  dialog->open();
}

void GraphActions::exportPicture(const QString& path, bool pair,
                                 std::function<void(Result<void>)> done) {
  exportLanes_.remove_if([](const JobRunner::Lane& lane) { return !lane.isRunning(); });
  exportLanes_.emplace_back(jobs_, "Exporting the graph")
      .start([picture = panes_.picture(pair),
              path](const Task& task) { return saveGraphPicture(picture, path, task); },
             std::move(done));
}

}  // namespace lowerdeck
