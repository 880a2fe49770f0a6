// The measurements behind stepping.py: how long a whole window takes to answer each way of moving
// through a model's timeline. It prints one JSON object.
//
//   stepping_benchmark MODEL

#include <QApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <ctime>
#include <random>

#include "ui/canvas/graph_panes.h"
#include "ui/models/step_navigation.h"
#include "ui/panels/steps/step_list.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/shell/main_window.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

// Processor time, so that a busy machine does not count.
double millisecondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

class SteppingRun {
 public:
  Result<QJsonObject> measure(const std::filesystem::path& model) {
    window_.resize(1440, 900);
    window_.show();
    document_.open(model);
    waitUntil([this] { return panes_.hasGraph() || document_.isIdle(); });
    if (!panes_.hasGraph()) return fail("{} could not be drawn.", model.string());
    const bool sourceFirst = document_.isConverting();
    waitUntil([this] { return !document_.isConverting(); });
    while (document_.jobs().progress()) document_.jobs().cancel();  // The step checks.
    rest();
    if (timeline().stepCount() < 2) return fail("{} has too few steps.", model.string());
    panes_.camera().showActualSize();
    return QJsonObject{{"steps", static_cast<double>(timeline().stepCount())},
                       {"source_first", sourceFirst},
                       {"moves", timeMoves()}};
  }

 private:
  const Timeline& timeline() const { return document_.timeline(); }
  int64_t below(int64_t count) { return static_cast<int64_t>(dice_() % count); }
  void jump() { document_.setCursor(Cursor::atStep(below(timeline().stepCount() - 1))); }
  void selectAny() {
    const std::vector<const Node*> nodes = timeline().source().nodes();
    document_.select(nodes[below(std::ssize(nodes))]->id);
  }

  QJsonArray timeMoves() {
    const auto nothing = [] {};
    const auto step = [this] { document_.setCursor(*nextStep(timeline(), document_.cursor())); };
    const auto pass = [this] {
      document_.setCursor(Cursor::atPass(timeline(), below(std::ssize(timeline().passes()))));
    };
    const auto range = [this] {
      const int64_t before = below(timeline().stepCount());
      document_.setCursor(Cursor::between(before, below(timeline().stepCount())));
    };
    const auto filter = [this] { list_.setFilter(QString("block%1").arg(below(30))); };
    QJsonArray moves;
    moves << timed("Next step", [this] { jump(); }, step);
    moves << timed("Jump to any step", nothing, [this] { jump(); });
    moves << timed("Jump with a node selected", [this] { selectAny(); }, [this] { jump(); });
    document_.select(NodeId::None);
    moves << timed("Show a whole pass", [this] { jump(); }, pass);
    moves << timed("Compare any two points", nothing, range);
    moves << timed("Type in the filter", nothing, filter);
    moves << timed("Clear the filter", filter, [this] { list_.setFilter({}); });
    return moves;
  }

  // "painted" is the window's thread until it has painted its answer. "complete" is all threads
  // until every job that the move started has been shown as well.
  QJsonObject timed(const char* name, const std::function<void()>& prepare,
                    const std::function<void()>& move) {
    constexpr int kRounds = 21;
    std::vector<double> painted;
    std::vector<double> complete;
    for (int round = 0; round < kRounds; ++round) {
      prepare();
      rest();
      const double own = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
      const double all = millisecondsOn(CLOCK_PROCESS_CPUTIME_ID);
      move();
      QApplication::processEvents();
      painted.push_back(millisecondsOn(CLOCK_THREAD_CPUTIME_ID) - own);
      waitUntil([this] { return document_.isIdle(); });
      QApplication::processEvents();
      complete.push_back(millisecondsOn(CLOCK_PROCESS_CPUTIME_ID) - all);
    }
    std::ranges::sort(painted);
    std::ranges::sort(complete);
    return {{"name", name},
            {"painted", painted[kRounds / 2]},
            {"slowest", painted.back()},
            {"complete", complete[kRounds / 2]}};
  }

  template <class Condition>
  static void waitUntil(Condition holds) {
    while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  void rest() {
    waitUntil([this] { return document_.isIdle() && !panes_.isMoving(); });
    QApplication::processEvents();
  }

  Document document_;
  MainWindow window_{document_};
  GraphPanes& panes_ = window_.steps().panes();
  StepList& list_ = *window_.findChild<StepList*>();
  std::mt19937 dice_{1};
};

Result<QJsonObject> measure(const QStringList& arguments) {
  if (arguments.size() != 2) return fail("Usage: stepping_benchmark MODEL");
  return SteppingRun().measure(arguments[1].toStdString());
}

}  // namespace
}  // namespace lowerdeck

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  lowerdeck::theme::apply(lowerdeck::theme::Choice::Light);
  const auto figures = lowerdeck::measure(QApplication::arguments());
  if (!figures) {
    fmt::print(stderr, "{}\n", figures.error().message);
    return 1;
  }
  fmt::print("{}\n", QJsonDocument(*figures).toJson(QJsonDocument::Compact).constData());
}
