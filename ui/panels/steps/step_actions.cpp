#include "ui/panels/steps/step_actions.h"

#include <QAction>
#include <QActionGroup>
#include <QMenu>

#include "ui/canvas/graph_panes.h"
#include "ui/models/step_navigation.h"
#include "ui/panels/steps/range_dialog.h"
#include "ui/panels/steps/stepper.h"

namespace lowerdeck {
namespace {

constexpr double kZoomStep = 1.25;

using CursorMove = std::optional<Cursor> (*)(const Timeline&, const Cursor&);

template <class Run>
QAction* makeAction(QWidget* owner, const QString& text, const QList<QKeySequence>& keys, Run run) {
  auto* action = new QAction(text, owner);
  action->setShortcuts(keys);
  action->setToolTip(action->toolTip() + " (" + keys.front().toString(QKeySequence::NativeText) +
                     ')');
  action->setIconVisibleInMenu(false);
  QObject::connect(action, &QAction::triggered, owner, run);
  owner->addAction(action);
  return action;
}

QAction* makeMove(Document& document, QWidget* owner, const QString& text, const QKeySequence& key,
                  CursorMove move) {
  const auto target = [&document, move] {
    return document.isOpen() ? move(document.timeline(), document.cursor()) : std::nullopt;
  };
  QAction* action =
      makeAction(owner, text, {key}, [&document, target] { document.setCursor(*target()); });
  const auto refresh = [action, target] { action->setEnabled(target().has_value()); };
  QObject::connect(&document, &Document::conversionChanged, action, refresh);
  QObject::connect(&document, &Document::cursorChanged, action, refresh);
  refresh();
  return action;
}

// One that is enabled while `isPossible()`.
template <class Test, class Run>
QAction* makeStepperAction(Stepper* stepper, QWidget* owner, const QString& text,
                           const QKeySequence& key, Test isPossible, Run run) {
  QAction* action = makeAction(owner, text, {key}, run);
  const auto refresh = [action, isPossible] { action->setEnabled(isPossible()); };
  QObject::connect(stepper, &Stepper::changed, action, refresh);
  refresh();
  return action;
}

QAction* makeStep(Document& document, Stepper* stepper, QWidget* owner, const QString& text,
                  Qt::Key key, std::optional<Cursor> (Stepper::*target)() const) {
  return makeStepperAction(
      stepper, owner, text, key, [=] { return (stepper->*target)().has_value(); },
      [&document, stepper, target] { document.setCursor(*(stepper->*target)()); });
}

QAction* makeNodeStep(Stepper* stepper, QWidget* owner, bool forwards) {
  return makeStepperAction(
      stepper, owner, forwards ? "Next Step on &This Node" : "Previous Step on This N&ode",
      QKeySequence(forwards ? "N" : "Shift+N"), [=] { return stepper->canFollowNode(forwards); },
      [=] { stepper->followNode(forwards); });
}

auto hasSteps(const Document& document) {
  return [&document] { return document.isOpen() && document.timeline().stepCount() > 0; };
}

QAction* makePlay(Document& document, Stepper* stepper, QWidget* owner) {
  QAction* play = makeStepperAction(stepper, owner, "Pl&ay", Qt::Key_P, hasSteps(document),
                                    [stepper](bool on) { stepper->setPlaying(on); });
  play->setCheckable(true);
  QObject::connect(stepper, &Stepper::changed, play,
                   [play, stepper] { play->setChecked(stepper->isPlaying()); });
  return play;
}

QAction* makePaceMenu(Stepper* stepper, QWidget* owner) {
  auto* menu = new QMenu("Play Spee&d", owner);
  auto* paces = new QActionGroup(menu);
  const std::pair<const char*, int> choices[] = {{"&Slow", 2000}, {"&Normal", 800}, {"&Fast", 150}};
  for (const auto& choice : choices) {
    paces
        ->addAction(
            menu->addAction(choice.first, stepper, [=] { stepper->setPace(choice.second); }))
        ->setCheckable(true);
  }
  paces->actions().at(1)->trigger();
  return menu->menuAction();
}

QAction* makeSkip(Stepper* stepper, QWidget* owner) {
  QAction* skip = makeAction(owner, "Skip &Housekeeping", {Qt::Key_H},
                             [stepper](bool on) { stepper->setSkipsHousekeeping(on); });
  skip->setCheckable(true);
  return skip;
}

QList<QAction*> makeRangeActions(Document& document, Stepper* stepper, QWidget* owner) {
  return {makeStepperAction(stepper, owner, "&Mark as Before", Qt::Key_BracketLeft,
                            hasSteps(document), [stepper] { stepper->markHere(); }),
          makeStepperAction(stepper, owner, "Compare &with the Mark", Qt::Key_BracketRight,
                            hasSteps(document), [stepper] { stepper->compareWithMark(); }),
          makeStepperAction(stepper, owner, "&Compare Two Points…", Qt::CTRL | Qt::Key_G,
                            hasSteps(document),
                            [&document, owner] { (new RangeDialog(document, owner))->open(); })};
}

}  // namespace

StepActions::StepActions(Document& document, QWidget* owner)
    : stepper(new Stepper(document, owner)),
      play(makePlay(document, stepper, owner)),
      previousPass(makeMove(document, owner, "P&revious Pass", Qt::CTRL | Qt::Key_Left,
                            lowerdeck::previousPass)),
      previousStep(
          makeStep(document, stepper, owner, "&Previous Step", Qt::Key_Left, &Stepper::previous)),
      nextStep(makeStep(document, stepper, owner, "&Next Step", Qt::Key_Right, &Stepper::next)),
      nextPass(
          makeMove(document, owner, "N&ext Pass", Qt::CTRL | Qt::Key_Right, lowerdeck::nextPass)),
      source(makeMove(document, owner, "&Source", Qt::Key_Home, backToSource)),
      lastStep(makeMove(document, owner, "&Last Step", Qt::Key_End, lowerdeck::lastStep)) {
  const QList<QAction*> groups[] = {
      {nextStep, previousStep, nextPass, previousPass, source, lastStep},
      {makeNodeStep(stepper, owner, true), makeNodeStep(stepper, owner, false)},
      {play, makePaceMenu(stepper, owner), makeSkip(stepper, owner)},
      makeRangeActions(document, stepper, owner)};
  for (const QList<QAction*>& group : groups) {
    menu << group << new QAction(owner);
    menu.back()->setSeparator(true);
  }
}

QList<QAction*> makeViewActions(GraphPanes& panes) {
  Camera* camera = &panes.camera();
  return {makeAction(&panes, "Zoom &In", {Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal},
                     [camera] { camera->zoomBy(kZoomStep); }),
          makeAction(&panes, "Zoom &Out", {Qt::CTRL | Qt::Key_Minus},
                     [camera] { camera->zoomBy(1 / kZoomStep); }),
          makeAction(&panes, "&Actual Size", {Qt::CTRL | Qt::Key_0},
                     [camera] { camera->showActualSize(); }),
          makeAction(&panes, "&Fit Graph", {Qt::Key_F}, [camera] { camera->fit(); }),
          makeAction(&panes, "Show C&hange", {Qt::Key_C}, [&panes] { panes.showChange(); })};
}

}  // namespace lowerdeck
