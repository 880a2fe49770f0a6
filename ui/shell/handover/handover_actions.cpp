#include "ui/shell/handover/handover_actions.h"

#include <QAction>
#include <QFileDialog>

#include "core/board/bundle.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/handover/board_dialog.h"
#include "ui/shell/handover/diff_window.h"
#include "ui/shell/handover/report_dialog.h"
#include "ui/state/document.h"

namespace lowerdeck {
namespace {

QAction* actionThat(const QString& text, QObject* owner, std::function<void()> run) {
  auto* action = new QAction(text, owner);
  QObject::connect(action, &QAction::triggered, owner, std::move(run));
  return action;
}

void chooseAndExportStep(Document& document, FileCommands& files) {
  const int64_t step = document.cursor().after;
  const QString title =
      step == 0 ? "Export the source" : QString("Export the model after step %1").arg(step);
  QFileDialog* dialog = files.newDialog(
      title, {"ONNX (*.onnx)"}, [&document, step, shown = document.conversion()](const auto& path) {
        document.exportStepTo(path, step, shown);
      });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("onnx");
  dialog->selectFile(files.suggestedName(QString("_step%1.onnx").arg(step)));
  dialog->open();
}

void chooseAndExportBundle(Document& document, FileCommands& files) {
  QFileDialog* dialog =
      files.newDialog("Choose a folder for the C files", {}, [&document](const auto& path) {
        document.exportWith(path,
                            [path](const Conversion& conversion, Outputs& outputs,
                                   const Task& task) -> Result<int64_t> {
                              return TRY(exportBundle(conversion, path, outputs, task)).modelBytes;
                            });
      });
  dialog->setFileMode(QFileDialog::Directory);
  dialog->setOption(QFileDialog::ShowDirsOnly);
  dialog->open();
}

}  // namespace

QList<QAction*> makeExportActions(Document& document, FileCommands& files) {
  return {actionThat("Export This Step as ON&NX…", &files,
                     [&] { chooseAndExportStep(document, files); }),
          actionThat("Export a &Bundle for TFLite Micro…", &files,
                     [&] { chooseAndExportBundle(document, files); })};
}

QAction* makeReportAction(Document& document, FileCommands& files, QWidget* window) {
  QAction* action = actionThat("Gates and &Report…", window, [&document, &files, window] {
    (new ReportDialog(document, files, window))->open();
  });
  action->setEnabled(false);
  QObject::connect(&document, &Document::activityChanged, action, [&document, action] {
    action->setEnabled(document.evaluation() && !document.isStale());
  });
  return action;
}

QAction* makeDiffAction(Document& document, QWidget* window) {
  return actionThat("Compare Two &Files…", window, [&document, window] {
    (new DiffWindow(document.jobs(), document.isOpen() ? document.recipe() : Recipe(), window))
        ->show();
  });
}

QAction* makeBoardAction(Document& document, QWidget* window) {
  return actionThat("Check a &Board Dump…", window,
                    [&document, window] { (new BoardDialog(document, window))->show(); });
}

}  // namespace lowerdeck
