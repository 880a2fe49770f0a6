// How long the list of steps, the scrubber, the heading and the inspector hold up the window's
// thread, for a timeline of 100,000 steps and one of 1,000. It prints a table.

#include <QApplication>
#include <algorithm>
#include <ctime>
#include <random>

#include "tests/support/graphs.h"
#include "ui/panels/steps/inspector.h"
#include "ui/panels/steps/scrubber.h"
#include "ui/panels/steps/step_heading.h"
#include "ui/panels/steps/step_list.h"
#include "ui/theme/section_header.h"

namespace lowerdeck {
namespace {

using Timings = std::vector<std::pair<std::string, double>>;

// Each pair of nodes takes two steps: one removes the Identity, and one lowers the Tanh.
std::string chainOf(int steps) {
  std::string text = fmt::format("g (float[1,4] t0) => (float[1,4] t{}) {{\n", steps / 2);
  for (int i = 0; i < steps / 2; ++i)
    text += fmt::format("i{0} = Identity(t{0})\nt{1} = Tanh(i{0})\n", i, i + 1);
  return test::onnxBytesFromText(text + '}');
}

class SteppingRun {
 public:
  Timings measure(int steps) {
    const test::ScratchFolder scratch;
    test::must(writeFileAtomically(scratch / "chain.onnx", chainOf(steps)));
    panels_->resize(1440, 800);
    panels_->show();
    document_.open(scratch / "chain.onnx");
    while (!document_.isOpen() || document_.isConverting()) handleEvents();
    document_.jobs().cancel();  // The step checks.
    CHECK(document_.timeline().stepCount() >= steps);

    std::mt19937 random(1);
    const auto any = [&] { return static_cast<int64_t>(random() % steps); };
    return {{"Jump to a step", slowestOf([&] { document_.setCursor(Cursor::atStep(any())); })},
            {"Compare two points",
             slowestOf([&] { document_.setCursor(Cursor::between(any(), any())); })},
            {"Type in the filter",
             slowestOf([&] { list_->setFilter(QString("t%1").arg(any() % 30)); })},
            {"Clear the filter", slowestOf([&] { list_->setFilter({}); })}};
  }

 private:
  static void handleEvents() { QApplication::processEvents(QEventLoop::WaitForMoreEvents); }

  // In milliseconds of this thread, until all jobs have answered and all is painted.
  template <class Act>
  double slowestOf(Act act) {
    const auto now = [] {
      timespec time{};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
      return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
    };
    double slowest = 0;
    for (int round = 0; round <= 10; ++round) {
      const double start = now();
      act();
      while (!document_.isIdle()) handleEvents();
      QApplication::processEvents();
      if (round > 0) slowest = std::max(slowest, now() - start);  // The first loads fonts.
    }
    return slowest;
  }

  Document document_;
  StepList* list_ = new StepList(document_);
  std::unique_ptr<QWidget> panels_{
      columnsOf(list_, stackOf({new StepHeading(document_), new Scrubber(document_)}),
                new Inspector(document_))};
};

}  // namespace
}  // namespace lowerdeck

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  lowerdeck::theme::apply(lowerdeck::theme::Choice::Light);
  const lowerdeck::Timings few = lowerdeck::SteppingRun().measure(1000);
  const lowerdeck::Timings many = lowerdeck::SteppingRun().measure(100'000);
  fmt::print(
      "| Slowest of 10 | 1,000 steps | 100,000 steps | Ratio |\n| --- | --- | --- | --- |\n");
  for (size_t i = 0; i < few.size(); ++i) {
    fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.1f} |\n", few[i].first, few[i].second,
               many[i].second, many[i].second / few[i].second);
  }
}
