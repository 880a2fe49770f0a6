#include "ui/shell/file_commands.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include "core/rules/passes.h"
#include "ui/models/scheme_names.h"
#include "ui/shell/demo.h"
#include "ui/shell/messages.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

bool showsDemo(const Document& document) { return document.recipePath() == demoRecipePath(); }

}  // namespace

FileCommands::FileCommands(Document& document, QWidget* window)
    : QObject(window), document_(document), window_(window), folder_(QDir::currentPath()) {
  connect(&document, &Document::refused, this, [this](const Error& error, const Then& overrule) {
    showRefusal(window_, "Nothing was exported", error, overrule);
  });
  connect(&document, &Document::opened, this, [this] {
    if (showsDemo(document_)) return;
    folder_ = qText(std::filesystem::absolute(document_.recipe().model).parent_path().string());
  });
}

QFileDialog* FileCommands::newDialog(const QString& title, const QStringList& filters,
                                     std::function<void(const std::filesystem::path&)> chosen) {
  auto* dialog = new QFileDialog(window_, title, folder_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  connect(dialog, &QDialog::accepted, this, [this, dialog, chosen = std::move(chosen)] {
    const QString path = dialog->selectedFiles().value(0);
    folder_ = QFileInfo(path).absolutePath();
    chosen(path.toStdString());
  });
  return dialog;
}

QString FileCommands::suggestedName(const QString& ending) const {
  return qText(document_.recipe().model.stem().string()) + ending;
}

QString FileCommands::suggestedExportName() const {
  const Recipe& recipe = document_.recipe();
  // A model that is not lowered can still be written as ONNX.
  const bool isLowered = document_.conversion()->blockers.empty() &&
                         (recipe.until.empty() || recipe.until == kLowerPass.name ||
                          recipe.until == kQuantizePass.name);
  // Never the source's own name, which the other format would then overwrite.
  const bool keepsTypes = recipe.quantize == Precision::Float &&
                          document_.timeline().source().info().format == recipe.deviceFormat();
  const QString sourceKind = recipe.edits.empty() ? "copy" : "edited";
  return suggestedName('_' + (keepsTypes ? sourceKind : precisionName(recipe.quantize)) +
                       qText(extensionOf(isLowered ? recipe.deviceFormat() : ModelFormat::Onnx)));
}

void FileCommands::chooseAndOpen() {
  QFileDialog* dialog =
      newDialog("Open a model or a recipe",
                {"Models and recipes (*.onnx *.tflite *.mnn *.json)", "All files (*)"},
                [this](const auto& path) { open(path); });
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void FileCommands::open(const std::filesystem::path& path) {
  afterAskingToSave([this, path] { document_.open(path); });
}

void FileCommands::save(const Then& then) {
  if (document_.recipePath().empty() || showsDemo(document_)) return saveAs(then);
  saveTo(document_.recipePath(), then);
}

void FileCommands::saveAs(const Then& then) {
  QFileDialog* dialog = newDialog("Save the recipe", {"Recipes (*.json)"},
                                  [this, then](const auto& path) { saveTo(path, then); });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("json");
  dialog->selectFile(suggestedName(".recipe.json"));
  dialog->open();
}

void FileCommands::saveTo(const std::filesystem::path& path, const Then& then, bool overwrite) {
  if (const Result<void> saved = document_.saveRecipeAs(path, overwrite); !saved) {
    return showRefusal(window_, "The recipe was not saved", saved.error(),
                       [this, path, then] { saveTo(path, then, /*overwrite=*/true); });
  }
  if (then) then();
}

void FileCommands::chooseAndExport() {
  const QStringList filters{"TFLite (*.tflite)", "MNN (*.mnn)", "ONNX (*.onnx)"};
  QFileDialog* dialog = newDialog("Export the model", filters,
                                  [this](const auto& path) { document_.exportTo(path); });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  const QString suffix = QFileInfo(suggestedExportName()).suffix();
  dialog->selectNameFilter(filters.filter("*." + suffix).front());
  dialog->setDefaultSuffix(suffix);
  connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section('.', -1).chopped(1));
  });
  dialog->selectFile(suggestedExportName());
  dialog->open();
}

void FileCommands::afterAskingToStopExport(const Then& then) {
  if (!document_.isExporting()) return then();
  auto* box =
      new QMessageBox(QMessageBox::NoIcon, "Export in progress",
                      "An export has not finished. If you quit now, its file is not written.",
                      QMessageBox::Cancel, window_);
  box->setAttribute(Qt::WA_DeleteOnClose);
  const QAbstractButton* quit = box->addButton("Quit anyway", QMessageBox::DestructiveRole);
  box->setDefaultButton(QMessageBox::Cancel);
  connect(box, &QDialog::finished, this, [box, quit, then] {
    if (box->clickedButton() == quit) then();
  });
  box->open();
}

void FileCommands::afterAskingToSave(const Then& then) {
  if (!document_.history().isModified()) return then();
  auto* box =
      new QMessageBox(QMessageBox::NoIcon, "Unsaved changes",
                      "The recipe has changes that are not saved. Save them?",
                      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setDefaultButton(QMessageBox::Save);
  connect(box, &QDialog::finished, this, [this, then](int answer) {
    if (answer == QMessageBox::Save) save(then);
    if (answer == QMessageBox::Discard) then();
  });
  box->open();
}

}  // namespace lowerdeck
