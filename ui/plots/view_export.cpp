#include "ui/plots/view_export.h"

#include <QAction>
#include <QFileDialog>
#include <QMessageBox>
#include <QRegularExpression>
#include <cmath>

#include "core/base/files.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr const char* kExportActionName = "exportView";

using ViewContents = std::function<QByteArray(const QString&)>;

Result<void> writeView(const QString& path, const QStringList& formats,
                       const ViewContents& contents) {
  const QString format = QFileInfo(path).suffix().toLower();
  if (!formats.contains(format)) {
    return fail("{}: the name must end in .{}.", path.toStdString(),
                formats.join(" or .").toStdString());
  }
  return writeFileAtomically(path.toStdString(), contents(format).toStdString());
}

void showExportError(QWidget* window, const Error& error) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "Nothing was exported", qText(error.message),
                              QMessageBox::Ok, window);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

void chooseFileFor(QWidget& view, const QStringList& formats, const ViewContents& contents) {
  QStringList filters;
  for (const QString& format : formats) filters << format.toUpper() + " (*." + format + ')';
  auto* dialog = new QFileDialog(view.window(), "Export " + view.accessibleName());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix(formats.front());
  dialog->selectFile(view.accessibleName().toLower().replace(QRegularExpression("\\W+"), "_"));
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [=](const QString& filter) {
    dialog->setDefaultSuffix(formats.value(filters.indexOf(filter)));
  });
  QObject::connect(dialog, &QDialog::accepted, &view, [=] {
    const Result<void> written = writeView(dialog->selectedFiles().value(0), formats, contents);
    if (!written) showExportError(dialog->parentWidget(), written.error());
  });
  dialog->open();
}

}  // namespace

void addExportAction(QWidget& view, const QStringList& formats, ViewContents contents) {
  auto* action = new QAction("Export as " + formats.join(", ").toUpper() + "…", &view);
  action->setObjectName(kExportActionName);
  QObject::connect(
      action, &QAction::triggered, &view,
      [&view, formats, contents = std::move(contents)] { chooseFileFor(view, formats, contents); });
  view.addAction(action);
  view.setContextMenuPolicy(Qt::ActionsContextMenu);
}

QList<QAction*> exportActionsIn(const QWidget& window) {
  QList<QAction*> actions = window.findChildren<QAction*>(kExportActionName);
  actions.removeIf(
      [](const QAction* action) { return !static_cast<QWidget*>(action->parent())->isVisible(); });
  return actions;
}

QString csvText(const QString& text) {
  static const QRegularExpression kNotText(R"(^\s*([=+\-@]|[\d.][\d.,:/eE+\-]*$))");
  const QString guard = kNotText.match(text).hasMatch() ? "'" : "";
  return '"' + guard + QString(text).replace('"', "\"\"") + '"';
}

QString csvNumber(double value) {
  constexpr int kDigits = 10;  // Enough for any float or 32-bit integer.
  return std::isnan(value) ? QString() : QString::number(value, 'g', kDigits);
}

}  // namespace lowerdeck
