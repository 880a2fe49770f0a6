#include "ui/panels/steps/transport.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

#include "ui/panels/steps/scrubber.h"
#include "ui/panels/steps/step_actions.h"
#include "ui/panels/steps/stepper.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

enum class Glyph { Chevron, ChevronAndBar, Play, Pause };

// It points left (-1) or right (1).
QIcon transportIcon(Glyph glyph, int direction = 1) {
  QPixmap pixmap(64, 64);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(32, 32);
  painter.scale(4 * direction, 4);
  painter.setBrush(theme::kText());
  painter.setPen(QPen(theme::kText(), 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (glyph == Glyph::Play) {
    painter.drawPolygon(QList<QPointF>{{-3, -4.5}, {4.5, 0}, {-3, 4.5}});
  } else if (glyph == Glyph::Pause) {
    for (const double x : {-3.0, 2.0}) painter.drawRect(QRectF(x, -4.5, 1, 9));
  } else {
    if (glyph == Glyph::ChevronAndBar) {
      painter.translate(-2, 0);
      painter.drawLine(QLineF(6, -4.5, 6, 4.5));
    }
    painter.drawPolyline(QList<QPointF>{{-2, -4.5}, {2.5, 0}, {-2, 4.5}});
  }
  return pixmap;
}

}  // namespace

QWidget* makeTransport(Document& document, const StepActions& moves) {
  auto* transport = new QWidget;
  auto* row = new QHBoxLayout(transport);
  row->setContentsMargins(14, 14, 14, 10);
  row->setSpacing(4);
  for (QAction* action :
       {moves.previousPass, moves.previousStep, moves.play, moves.nextStep, moves.nextPass}) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    row->addWidget(button, 0, Qt::AlignTop);
  }
  auto* scrubber = new Scrubber(document);
  row->addWidget(scrubber);

  const auto drawIcons = [moves] {
    moves.previousPass->setIcon(transportIcon(Glyph::ChevronAndBar, -1));
    moves.previousStep->setIcon(transportIcon(Glyph::Chevron, -1));
    moves.play->setIcon(transportIcon(moves.play->isChecked() ? Glyph::Pause : Glyph::Play));
    moves.nextStep->setIcon(transportIcon(Glyph::Chevron));
    moves.nextPass->setIcon(transportIcon(Glyph::ChevronAndBar));
  };
  drawIcons();
  theme::onChange(transport, drawIcons);
  QObject::connect(moves.play, &QAction::toggled, transport, drawIcons);
  QObject::connect(moves.stepper, &Stepper::changed, scrubber,
                   [scrubber, stepper = moves.stepper] { scrubber->setMark(stepper->mark()); });
  return transport;
}

}  // namespace lowerdeck
