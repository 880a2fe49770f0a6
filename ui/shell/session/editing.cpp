#include "ui/shell/session/editing.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>

#include "core/project/recipe_command.h"
#include "ui/panels/edit/edit_actions.h"
#include "ui/panels/edit/edit_report.h"
#include "ui/panels/edit/stale_veil.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/messages.h"
#include "ui/shell/session/recovery.h"
#include "ui/shell/session/source_watch.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

Editing::Editing(Document& document, FileCommands& files, StepsWorkspace& steps, QWidget& results,
                 QWidget* window)
    : document_(document),
      files_(files),
      recovery_(new Recovery(document, files)),
      copied_(new NoticeBar("Command")),
      copyAsCommand_(new QAction("&Copy as Command", this)) {
  auto* editor = new Editor(document, this);
  auto* report = new EditReport(*editor);
  actions_ = new EditActions(*editor, steps, window);
  new StaleVeil(document, &results);
  fillWith(*this, stackOf({recovery_, new SourceWatch(document), report, copied_}));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  connect(report, &EditReport::listRequested, actions_, &EditActions::showList);
  connect(&document, &Document::recipeChanged, copied_, &QWidget::hide);
  connect(copyAsCommand_, &QAction::triggered, this, &Editing::copyCommand);
}

const QList<QAction*>& Editing::editActions() const { return actions_->menuActions(); }

void Editing::showEditList() { actions_->showList(); }

void Editing::startRecovery(const std::filesystem::path& folder) { recovery_->start(folder); }

void Editing::copyCommand() {
  const Result<std::string> command =
      commandFor(document_.recipe(), files_.suggestedExportName().toStdString());
  if (!command) return showMessage(window(), "Nothing was copied", qText(command.error().message));
  QGuiApplication::clipboard()->setText(qText(*command));
  copied_->say("✓", theme::kGood, "Copied: " + qText(*command));
  copied_->offerHiding();
}

}  // namespace lowerdeck
