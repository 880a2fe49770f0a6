#include "core/base/byte_source.h"
#include "tests/ui/faults/window_survey.h"
#include "tests/ui/steps_fixture.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

// A model that is read in place, with none of its weights at hand once its file is cut short.
class LostSourceTest : public StepsTest {
 protected:
  LostSourceTest() {
    const std::filesystem::path model = writeModel("large.onnx", R"(
      g (float[1,4200] x, float[4200,4096] w_dense, float[4096] w_bias) => (float[1,64,64] y)
        <int64[3] shape = {1, 64, 64}> {
        dense = MatMul(x, w_dense)
        sum = Add(dense, w_bias)
        y = Reshape(sum, shape)
      })");
    CHECK(file_size(model) > ByteSource::kLargestCopy);
    open(model);
    resize_file(model, 1000);
    budget_ = Constant::setCacheBudget(0);
  }
  ~LostSourceTest() override { Constant::setCacheBudget(budget_); }

  int64_t budget_;
};

TEST_F(LostSourceTest, EveryNodeAndDialogCanStillBeLookedAt) {
  for (const Cursor& cursor : {Cursor::atStep(pass("fuse").begin), Cursor::atSource()}) {
    goTo(cursor);
    for (const char* name : {"y", "sum", "dense"}) {
      document_.select(sourceNode(name));
      settleView();
    }
  }
  std::string said;
  for (QAction* command : commandsOfWindow(window_)) {
    if (!command->text().endsWith("…")) continue;
    command->trigger();
    waitUntil([this] { return document_.isIdle(); });
    for (const ShownText& text : textsIn(front())) said += text.read.toStdString() + '\n';
    closeAllAbove(window_);
  }

  EXPECT_THAT(said, HasSubstr("large.onnx: the file has changed since it was opened"));
}

TEST_F(LostSourceTest, AnExportFailsAndLeavesTheEarlierFile) {
  must(writeFileAtomically(scratch_ / "out.tflite", "earlier"));

  document_.exportTo(scratch_ / "out.tflite");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("large.onnx: the file has changed since it was opened"));
  EXPECT_EQ(must(readFile(scratch_ / "out.tflite")), "earlier");
}

}  // namespace
}  // namespace lowerdeck::test
