#include "ui/panels/steps/steps_workspace.h"

#include <QAction>
#include <QEventLoop>
#include <QLineEdit>

#include "ui/canvas/graph_actions.h"
#include "ui/canvas/graph_panes.h"
#include "ui/panels/steps/inspector.h"
#include "ui/panels/steps/step_actions.h"
#include "ui/panels/steps/step_heading.h"
#include "ui/panels/steps/step_list.h"
#include "ui/panels/steps/stepper.h"
#include "ui/panels/steps/transport.h"
#include "ui/theme/divider.h"
#include "ui/theme/section_header.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

QWidget* makePassPanel(Document& document, QLineEdit* filter) {
  auto* list = new StepList(document);
  filter->setPlaceholderText("Filter steps");
  filter->setAccessibleName("Filter steps");
  filter->setClearButtonEnabled(true);
  filter->setStyleSheet("QToolButton { min-height: 0; }");
  QObject::connect(filter, &QLineEdit::textChanged, list, &StepList::setFilter);
  QObject::connect(filter, &QLineEdit::returnPressed, list, qOverload<>(&QWidget::setFocus));
  QObject::connect(&document, &Document::opened, filter, &QLineEdit::clear, Qt::QueuedConnection);
  QWidget* margins = stackOf({filter});
  margins->setContentsMargins(theme::kMargin, 8, theme::kMargin, 8);
  return stackOf({new SectionHeader("Passes"), margins, list});
}

QAction* makeSeparator(QWidget* owner) {
  auto* separator = new QAction(owner);
  separator->setSeparator(true);
  return separator;
}

}  // namespace

StepsWorkspace::StepsWorkspace(Document& document, QWidget* parent)
    : QWidget(parent), document_(document), panes_(new GraphPanes(document)) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  const StepActions moves(document, this);
  auto* filter = new QLineEdit;
  QWidget* centre = stackOf({new StepHeading(document), dividerOf(Qt::Horizontal), panes_,
                             dividerOf(Qt::Horizontal), makeTransport(document, moves)});
  auto* inspector = new Inspector(document);
  fillWith(*this, columnsOf(makePassPanel(document, filter), centre, inspector));
  setFocusProxy(panes_);

  QAction* find = addAction("&Filter Steps", QKeySequence::Find, filter, [filter] {
    filter->setFocus();
    filter->selectAll();
  });
  QAction* deselect = addAction("C&lear Selection", Qt::Key_Escape, this,
                                [this] { document_.select(NodeId::None); });
  stepActions_ = moves.menu + QList{find};
  viewActions_ = makeViewActions(*panes_)
                 << deselect << makeSeparator(this) << panes_->graphActions().viewActions();
  viewActions_ << makeSeparator(this) << inspector->viewActions();
  connect(this, &StepsWorkspace::hidden, moves.stepper,
          [moves] { moves.stepper->setPlaying(false); });
  setShortcutContext(Qt::WidgetShortcut);
}

void StepsWorkspace::hideEvent(QHideEvent* /*event*/) {
  setShortcutContext(Qt::WidgetShortcut);
  emit hidden();
}

void StepsWorkspace::setShortcutContext(Qt::ShortcutContext context) {
  for (QAction* action : stepActions_ + viewActions_) action->setShortcutContext(context);
}

QList<QAction*> StepsWorkspace::exportActions() const {
  return panes_->graphActions().exportActions();
}

Result<void> StepsWorkspace::saveGraph(const QString& path, bool pair) const {
  if (!document_.isOpen()) return fail("No model is open, so there is no graph to save.");
  Result<void> saved;
  QEventLoop loop;
  panes_->graphActions().exportPicture(path, pair, [&](Result<void> result) {
    saved = std::move(result);
    loop.quit();
  });
  loop.exec();
  return saved;
}

}  // namespace lowerdeck
