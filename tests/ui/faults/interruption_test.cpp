#include <QEventLoop>
#include <memory>

#include "tests/ui/faults/small_models.h"
#include "tests/ui/faults/window_survey.h"
#include "tests/ui/quick_demo.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

// Brings a window to the middle of one kind of job.
struct Moment {
  const char* name;
  void (*reach)(MainWindow& window, Document& document);
};

void PrintTo(const Moment& moment, std::ostream* out) { *out << moment.name; }

// Unlike waitUntil(), it returns as soon as a job has made the condition hold.
void handleEventsUntil(Document& document, const std::function<bool()>& condition) {
  QEventLoop loop;
  QObject::connect(&document.jobs(), &JobRunner::changed, &loop, [&] {
    if (condition() || document.isIdle()) loop.quit();
  });
  if (!condition()) loop.exec();
}

void whileQuantizing(MainWindow& /*window*/, Document& document) {
  handleEventsUntil(document,
                    [&] { return document.isOpen() && !document.timeline().passes().empty(); });
}

void whileComparing(MainWindow& window, Document& document) {
  window.showWorkspace(Workspace::Compare);
  handleEventsUntil(document, [&] { return document.isComparing(); });
}

void whileExplaining(MainWindow& window, Document& document) {
  window.showWorkspace(Workspace::Compare);
  handleEventsUntil(document, [&] { return document.evaluation() != nullptr; });
}

void whileLoadingATensor(MainWindow& window, Document& document) {
  whileQuantizing(window, document);
  document.select(document.graphAfter().executionOrder().back()->id);
  for (QAction* command : commandsOfWindow(window)) {
    if (command->iconText().startsWith("Open Tensor")) return command->trigger();
  }
  ADD_FAILURE() << "No tensor can be opened.";
}

const Moment kMoments[] = {{"Opening", [](MainWindow&, Document&) {}},
                           {"Converting",
                            [](MainWindow&, Document& document) {
                              handleEventsUntil(document, [&] { return document.isOpen(); });
                            }},
                           {"Quantizing", whileQuantizing},
                           {"Comparing", whileComparing},
                           {"Explaining", whileExplaining},
                           {"LoadingATensor", whileLoadingATensor}};

class InterruptionTest : public StepsTest, public testing::WithParamInterface<Moment> {};

TEST_P(InterruptionTest, AnotherModelTakesOverWhole) {
  const std::filesystem::path other = writeSmallClassifier(scratch_, "pear");
  document_.open(writeQuickDemo(scratch_));
  GetParam().reach(window_, document_);

  open(other);

  EXPECT_EQ(document_.conversion()->recipe.model.filename(), "pear.onnx");
  EXPECT_FALSE(document_.problem().has_value());
  EXPECT_EQ(std::ssize(document_.checks()), document_.timeline().stepCount());
  ASSERT_NE(document_.evaluation(), nullptr);
  EXPECT_EQ(document_.evaluation()->comparison.sampleCount, 10);  // The first model has 30.
  EXPECT_THAT(visibleText(), HasSubstr("pear.onnx"));
}

TEST_P(InterruptionTest, ClosingStopsTheJobsAndFreesTheModel) {
  std::weak_ptr<const Conversion> conversion;
  {
    Document document;
    MainWindow window(document);
    window.show();
    document.open(writeQuickDemo(scratch_));
    GetParam().reach(window, document);
    conversion = document.conversion();
    EXPECT_TRUE(window.close());
  }
  settle();  // Whatever the jobs had posted.

  EXPECT_TRUE(QTest::qWaitFor([&] { return conversion.expired(); }));
}

INSTANTIATE_TEST_SUITE_P(While, InterruptionTest, testing::ValuesIn(kMoments),
                         testing::PrintToStringParamName());

TEST_F(StepsTest, AnExportFinishesAfterAnotherModelIsOpened) {
  const std::filesystem::path other = writeSmallClassifier(scratch_, "pear");
  const std::filesystem::path demo = writeQuickDemo(scratch_);
  document_.open(demo);
  handleEventsUntil(document_, [this] { return document_.isOpen(); });

  document_.exportTo(scratch_ / "window.tflite");
  open(other);

  ASSERT_EQ(runProgram("lowerdeck-cli", {"convert", demo, "-o", scratch_ / "cli.tflite"}).status,
            0);
  EXPECT_TRUE(must(readFile(scratch_ / "window.tflite")) ==
              must(readFile(scratch_ / "cli.tflite")));
}

}  // namespace
}  // namespace lowerdeck::test
