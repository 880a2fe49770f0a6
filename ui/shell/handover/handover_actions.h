#pragma once

#include <QList>

class QAction;
class QWidget;

namespace lowerdeck {

class Document;
class FileCommands;

// Exporting the step on show, and the bundle. They need an open model.
QList<QAction*> makeExportActions(Document& document, FileCommands& files);
QAction* makeDiffAction(Document& document, QWidget* window);
QAction* makeBoardAction(Document& document, QWidget* window);

}  // namespace lowerdeck
