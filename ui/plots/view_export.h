#pragma once

#include <QStringList>
#include <functional>

class QAction;
class QWidget;

namespace lowerdeck {

// Lets the user save a plot or a table, from its context menu. `formats` are extensions, and
// `contents` gives the bytes for one of them.
void addExportAction(QWidget& view, const QStringList& formats,
                     std::function<QByteArray(const QString& format)> contents);

// Those of the views that are on show.
QList<QAction*> exportActionsIn(const QWidget& window);

// Cells of a CSV file. A spreadsheet never takes such a text for a formula or a number.
QString csvText(const QString& text);
QString csvNumber(double value);

}  // namespace lowerdeck
