#include <QBuffer>
#include <QDateTime>
#include <QDirIterator>
#include <QFontDatabase>
#include <QStandardPaths>
#include <cstdio>

#include <QFileInfo>
#include "app/gui/arguments.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/project/model_file.h"
#include "ui/canvas/painting/graph_image.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/shell/application.h"
#include "ui/shell/demo.h"
#include "ui/shell/desktop/desktop_scheme.h"
#include "ui/shell/desktop/window_memory.h"
#include "ui/shell/main_window.h"
#include "ui/shell/messages.h"
#include "ui/shell/settle.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

ExitStatus complain(const std::string& message, ExitStatus status = ExitStatus::BadInput) {
  fmt::print(stderr, "lowerdeck: {}\n", printableText(message, "\n"));
  return status;
}

std::filesystem::path fileOf(const WindowArguments& arguments) {
  return arguments.file.empty() ? demoRecipePath() : std::filesystem::path(arguments.file);
}

// It saves the recipe too, if the options ask for that.
Result<Recipe> recipeWith(const RecipeArguments& options, const std::filesystem::path& path) {
  Recipe recipe = TRY(resolveRecipe(path, options));
  if (options.saveRecipe.empty()) return recipe;
  Outputs outputs(options.overwrite);
  outputs.protect(recipe, TRY(openModel(recipe.model)));
  const Result<void> saved = commitWithRecipe(outputs, recipe, options);
  if (!saved) return fail("{}", withWayOut(saved.error()));
  return recipe;
}

// Results differ between builds, and in their last bits between processors.
DiskCache::Place cachePlace() {
  const QString folder = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
  const QFileInfo program(QApplication::applicationFilePath());
  return {(folder + "/lowerdeck/results").toStdString(),
          fmt::format("{} {} {} {}", LOWERDECK_VERSION, program.size(),
                      program.lastModified().toMSecsSinceEpoch(),
                      QSysInfo::machineHostName().toStdString())};
}

Result<void> checkStepExists(const Timeline& timeline, int64_t step) {
  if (step <= timeline.stepCount()) return {};
  return fail("--step: there is no step {}; the last is {}.", step, timeline.stepCount());
}

Result<void> goToStep(Document& document, int64_t step) {
  TRY(checkStepExists(document.timeline(), step));
  if (step > 0) document.setCursor(Cursor::atStep(step - 1));
  return {};
}

// A graph alone needs no window, no checks, and no stage that comes after its step.
Result<ExitStatus> exportGraph(const WindowArguments& arguments) {
  const Task task{.threads = arguments.recipe.threads};
  const Recipe recipe = TRY(recipeWith(arguments.recipe, fileOf(arguments)));
  const Graph source = TRY(openModel(recipe.model));
  Outputs outputs(arguments.recipe.overwrite);
  outputs.protect(recipe, source);
  TRY(outputs.claim(arguments.graph, FileKind::Picture));
  Pipeline pipeline(TRY(viewFor(source, recipe.passes)), recipe);
  ExitStatus status = ExitStatus::Done;
  while (status == ExitStatus::Done && pipeline.nextStage() != Pipeline::Stage::Done &&
         pipeline.latest()->timeline.stepCount() < arguments.step) {
    const Result<Pipeline> next = pipeline.advanced(task);
    if (!next) status = complain(next.error().message);
    pipeline = next.value_or(pipeline);
  }
  if (const auto exists = checkStepExists(pipeline.latest()->timeline, arguments.step); !exists) {
    return complain(exists.error().message,
                    status == ExitStatus::Done ? ExitStatus::WrongUsage : status);
  }
  TRY(saveGraphPicture(pictureAfter(arguments.step, pipeline.latest(), arguments.pair),
                       qText(arguments.graph), task));
  return status;
}

Result<void> saveScreenshot(QWidget& window, const std::string& path) {
  QBuffer png;
  CHECK(window.grab().save(&png, "PNG"));
  return writeFileAtomically(path, png.data().toStdString());
}

Result<void> savePictures(MainWindow& window, const Document& document,
                          const WindowArguments& arguments) {
  Outputs outputs(arguments.recipe.overwrite);
  outputs.protect(document.recipe(), document.timeline().source());
  for (const std::string& path : {arguments.screenshot, arguments.graph}) {
    if (!path.empty()) TRY(outputs.claim(path, FileKind::Picture));
  }
  TRY(saveScreenshot(window, arguments.screenshot));
  if (arguments.graph.empty()) return {};
  return window.steps().saveGraph(qText(arguments.graph), arguments.pair);
}

ExitStatus runBatch(MainWindow& window, Document& document, const WindowArguments& arguments) {
  QObject::connect(&document, &Document::failed,
                   [](const QString&, const QString& message) { complain(message.toStdString()); });
  settle(window, document);
  if (!document.isOpen()) return ExitStatus::BadInput;
  const std::optional<Problem> problem = document.problem();
  if (problem) complain(problem->error.message);
  if (const Result<void> moved = goToStep(document, arguments.step); !moved) {
    return complain(moved.error().message, problem ? ExitStatus::BadInput : ExitStatus::WrongUsage);
  }
  settle(window, document);
  if (const Result<void> saved = savePictures(window, document, arguments); !saved)
    return complain(withWayOut(saved.error()));
  return problem ? ExitStatus::BadInput : ExitStatus::Done;
}

ExitStatus runInteractively(MainWindow& window, Document& document,
                            const WindowArguments& arguments) {
  // The step exists only once the passes have run.
  QMetaObject::Connection waiting;
  waiting = QObject::connect(&document, &Document::activityChanged, &window, [&] {
    const bool hasStep = arguments.step <= document.timeline().stepCount();
    if (!hasStep && (document.isConverting() || document.timeline().passes().empty())) return;
    QObject::disconnect(waiting);
    if (const Result<void> moved = goToStep(document, arguments.step); !moved) {
      showMessage(&window, "No such step", qText(moved.error().message));
    }
  });
  QApplication::exec();
  QObject::disconnect(waiting);
  return document.isOpen() ? ExitStatus::Done : ExitStatus::BadInput;
}

// The archive and the wheel bring their fonts.
void addOwnFonts() {
  QDirIterator fonts(QCoreApplication::applicationDirPath() + "/../share/lowerdeck/fonts",
                     QDir::Files);
  while (fonts.hasNext()) QFontDatabase::addApplicationFont(fonts.next());
}

// Pictures come out the same for everybody, unless the desktop's theme is asked for.
void applyTheme(const WindowArguments& arguments) {
  theme::apply(arguments.theme.value_or(
      arguments.isBatch() ? theme::Choice::Light : readPreferences(preferencesPath()).theme));
  if (!arguments.isBatch() || theme::choice() == theme::Choice::System) new DesktopScheme(qApp);
}

ExitStatus run(int argc, char** argv) try {
  const auto parsed = parseWindowArguments(argc, argv);
  if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
  const auto& arguments = std::get<WindowArguments>(parsed);

  int nameOnly = 1;  // The other arguments are ours, not Qt's.
  const Application application(nameOnly, argv);
  QApplication::setApplicationName("Lowerdeck");
  QApplication::setApplicationVersion(LOWERDECK_VERSION);
  addOwnFonts();
  applyTheme(arguments);
  if (arguments.isBatch() && arguments.screenshot.empty()) {
    const Result<ExitStatus> status = exportGraph(arguments);
    return status ? *status : complain(withWayOut(status.error()));
  }

  Document document(arguments.recipe.threads);
  document.useDiskCache(cachePlace());
  MainWindow window(document);
  if (!arguments.isBatch()) {
    new WindowMemory(window, document, preferencesPath());
    const QString last = readPreferences(preferencesPath()).recentFiles.value(0);
    if (arguments.file.empty() && QFileInfo::exists(last)) window.offerLastWork(last.toStdString());
    const QString data = QStandardPaths::writableLocation(QStandardPaths::AppDataLocation);
    window.startRecovery((data + "/recovery").toStdString());
  }
  bool hasFailed = false;
  QObject::connect(&application, &Application::failed, &window, [&](const QString& message) {
    if (!arguments.isBatch()) return showFailure(&window, message);
    if (!std::exchange(hasFailed, true)) complain(message.toStdString());
  });
  window.showWorkspace(arguments.workspace);
  window.show();
  document.open(fileOf(arguments), std::bind_front(recipeWith, arguments.recipe));
  const ExitStatus status =
      (arguments.isBatch() ? runBatch : runInteractively)(window, document, arguments);
  return hasFailed ? ExitStatus::BadInput : status;
} catch (const std::exception& exception) {
  return complain(exception.what());
}

}  // namespace
}  // namespace lowerdeck

int main(int argc, char** argv) { return static_cast<int>(lowerdeck::run(argc, argv)); }
