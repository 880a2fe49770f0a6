// The measurements behind window_rows.py: one window, in its Compare workspace, opens some recipes
// in turn. With the first it also makes a fix and undoes it. It prints one JSON object for each.
//
//   window_benchmark CACHE_FOLDER RECIPE...

#include <QApplication>
#include <QElapsedTimer>
#include <QJsonDocument>
#include <QJsonObject>
#include <QThread>
#include <ctime>
#include <fstream>

#include "ui/shell/main_window.h"
#include "ui/shell/settle.h"
#include "ui/state/document.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

double megabytesOf(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  status >> word;
  return std::stod(word) / 1024;
}

class WindowRun {
 public:
  explicit WindowRun(const std::filesystem::path& cache) {
    document_.useDiskCache({cache});
    window_.resize(1440, 900);
    window_.showWorkspace(Workspace::Compare);
    window_.show();
    QObject::connect(&document_, &Document::conversionChanged, [this] { comparing_.start(); });
    QObject::connect(&document_, &Document::partialComparisonChanged,
                     [this] { noteOnce("first_figures_seconds"); });
    QObject::connect(&document_, &Document::evaluationChanged,
                     [this] { noteOnce("comparison_seconds"); });
  }

  Result<QJsonObject> measure(const std::filesystem::path& recipe, bool undoes) {
    figures_ = {};
    const double opening = processorSecondsOf([&] { document_.open(recipe); });
    if (!document_.evaluation()) return fail("{} was not compared.", recipe.string());
    figures_["opening_seconds"] = opening;
    figures_["peak_megabytes"] = megabytesOf("VmHWM:");
    QThread::sleep(3);  // Freed memory goes back to the system after a pause.
    figures_["resting_megabytes"] = megabytesOf("VmRSS:");
    if (!undoes) return figures_;
    Recipe fixed = document_.recipe();
    fixed.fixes.push_back({FixKind::CorrectBias});
    processorSecondsOf([&] { document_.setRecipe(fixed); });
    const double undoing = processorSecondsOf([&] { document_.undo(); });
    figures_["undo_seconds"] = undoing;
    return figures_;
  }

 private:
  double processorSecondsOf(const std::function<void()>& act) {
    const std::clock_t start = std::clock();
    act();
    settle(window_, document_);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }

  void noteOnce(const QString& key) {
    if (!figures_.contains(key)) figures_[key] = static_cast<double>(comparing_.elapsed()) / 1000;
  }

  Document document_;
  MainWindow window_{document_};
  QElapsedTimer comparing_;
  QJsonObject figures_;
};

}  // namespace
}  // namespace lowerdeck

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  lowerdeck::theme::apply(lowerdeck::theme::Choice::Light);
  if (argc < 3) return 2;
  lowerdeck::WindowRun run(argv[1]);
  for (int i = 2; i < argc; ++i) {
    const auto figures = run.measure(argv[i], i == 2 && argc > 3);
    if (!figures) {
      fmt::print(stderr, "{}\n", figures.error().message);
      return 1;
    }
    fmt::print("{}\n", QJsonDocument(*figures).toJson(QJsonDocument::Compact).constData());
  }
}
