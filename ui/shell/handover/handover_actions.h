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
// It is enabled while the document has an evaluation.
QAction* makeReportAction(Document& document, FileCommands& files, QWidget* window);

}  // namespace lowerdeck
