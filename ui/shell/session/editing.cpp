#include "ui/shell/session/editing.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>
#include <QStatusBar>

#include "core/project/recipe_command.h"
#include "ui/models/scheme_names.h"
#include "ui/panels/edit/edit_actions.h"
#include "ui/panels/edit/edit_report.h"
#include "ui/panels/edit/stale_veil.h"
#include "ui/shell/messages.h"
#include "ui/shell/session/recovery.h"
#include "ui/shell/session/source_watch.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

Editing::Editing(Document& document, FileCommands& files, StepsWorkspace& steps, QWidget& results,
                 QWidget* window)
    : document_(document),
      recovery_(new Recovery(document, files)),
      copyAsCommand_(new QAction("&Copy as Command", this)) {
  auto* editor = new Editor(document, this);
  auto* report = new EditReport(*editor);
  actions_ = new EditActions(*editor, steps, window);
  new StaleVeil(document, &results);
  fillWith(*this, stackOf({recovery_, new SourceWatch(document), report}));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  connect(report, &EditReport::listRequested, actions_, &EditActions::showList);
  connect(copyAsCommand_, &QAction::triggered, this, &Editing::copyCommand);
}

const QList<QAction*>& Editing::editActions() const { return actions_->menuActions(); }

void Editing::startRecovery(const std::filesystem::path& folder) { recovery_->start(folder); }

void Editing::copyCommand() {
  const Recipe& recipe = document_.recipe();
  const bool isLowered =
      document_.timeline().findPass("lower") != nullptr || document_.isConverting();
  const bool givesTflite = isLowered && document_.conversion()->blockers.empty();
  const std::string output =
      fmt::format("{}_{}.{}", recipe.model.stem().string(),
                  precisionName(recipe.quantize).toStdString(), givesTflite ? "tflite" : "onnx");
  const Result<std::string> command = commandFor(recipe, output);
  if (!command) return showMessage(window(), "Nothing was copied", qText(command.error().message));
  QGuiApplication::clipboard()->setText(qText(*command));
  constexpr int kMessageMs = 5000;
  qobject_cast<QMainWindow*>(window())->statusBar()->showMessage(
      "Copied the command that writes " + qText(output) + '.', kMessageMs);
}

}  // namespace lowerdeck
