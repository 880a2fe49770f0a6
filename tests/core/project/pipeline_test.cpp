#include "core/project/pipeline.h"

#include "core/samples/arrays/npy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

class Pipelining : public testing::Test {
 protected:
  Pipelining() {
    must(writeFileAtomically(recipe_.calibration, must(writeNpy(seededFloats({4, 1, 8}, 1)))));
    pipeline_ = Pipeline(
        liftOnnxText("g (float[1,8] x, float[8,4] w_a) => (float[1,4] y) { y = MatMul(x, w_a) }"),
        recipe_);
  }

  std::shared_ptr<const Calibration> finish() {
    while (pipeline_.nextStage() != Pipeline::Stage::Done) pipeline_ = must(pipeline_.advanced({}));
    return pipeline_.latest()->calibration;
  }

  ScratchFolder folder_;
  Recipe recipe_{
      .quantize = Precision::Int8, .repair = Repair::None, .calibration = folder_ / "x.npy"};
  Pipeline pipeline_;
};

TEST_F(Pipelining, TheSameRecipeLeavesNothingToDo) {
  finish();
  pipeline_.setRecipe(recipe_);

  EXPECT_EQ(pipeline_.nextStage(), Pipeline::Stage::Done);
}

TEST_F(Pipelining, TheCalibrationOutlastsAFloatRecipeButNotNewSamples) {
  const auto first = finish();
  ASSERT_NE(first, nullptr);
  for (const Precision precision : {Precision::Float, Precision::Int16}) {
    recipe_.quantize = precision;
    pipeline_.setRecipe(recipe_);
    finish();
  }
  EXPECT_EQ(finish(), first);

  pipeline_.forgetSamples();
  EXPECT_NE(finish(), first);
}

}  // namespace
}  // namespace lowerdeck::test
