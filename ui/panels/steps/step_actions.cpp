#include "ui/panels/steps/step_actions.h"

#include <QAction>
#include <QPainter>

#include "ui/canvas/graph_panes.h"
#include "ui/models/step_navigation.h"
#include "ui/theme/theme.h"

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

// A triangle that points left (-1) or right (1), and for a pass the bar that it runs up against.
QIcon transportIcon(int direction, bool withBar) {
  QPixmap pixmap(64, 64);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::kText());
  painter.translate(32, 32);
  painter.scale(4 * direction, 4);
  if (withBar) {
    painter.translate(-2, 0);
    painter.drawRect(QRectF(6, -5, 2, 10));
  }
  painter.drawPolygon(QList<QPointF>{{-4, -5}, {5, 0}, {-4, 5}});
  return pixmap;
}

}  // namespace

StepActions::StepActions(Document& document, QWidget* owner)
    : previousPass(makeMove(document, owner, "P&revious Pass", Qt::CTRL | Qt::Key_Left,
                            lowerdeck::previousPass)),
      previousStep(
          makeMove(document, owner, "&Previous Step", Qt::Key_Left, lowerdeck::previousStep)),
      nextStep(makeMove(document, owner, "&Next Step", Qt::Key_Right, lowerdeck::nextStep)),
      nextPass(
          makeMove(document, owner, "N&ext Pass", Qt::CTRL | Qt::Key_Right, lowerdeck::nextPass)),
      source(makeMove(document, owner, "&Source", Qt::Key_Home, backToSource)),
      lastStep(makeMove(document, owner, "&Last Step", Qt::Key_End, lowerdeck::lastStep)) {
  previousPass->setIcon(transportIcon(-1, true));
  previousStep->setIcon(transportIcon(-1, false));
  nextStep->setIcon(transportIcon(1, false));
  nextPass->setIcon(transportIcon(1, true));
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
