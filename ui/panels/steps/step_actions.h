#pragma once

#include <QList>

class QAction;
class QWidget;

namespace lowerdeck {

class Document;
class GraphPanes;
class Stepper;

// The actions that move the cursor. `owner` owns them.
struct StepActions {
  StepActions(Document& document, QWidget* owner);

  Stepper* stepper;
  QAction* play;
  QAction* previousPass;
  QAction* previousStep;
  QAction* nextStep;
  QAction* nextPass;
  QAction* source;
  QAction* lastStep;
  QList<QAction*> menu;  // These and the rest, with separators.
};

// The actions that move the camera. `panes` owns them.
QList<QAction*> makeViewActions(GraphPanes& panes);

}  // namespace lowerdeck
