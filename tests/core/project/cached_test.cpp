#include "core/base/disk_cache.h"
#include "core/project/evaluation.h"
#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/project/pipeline.h"
#include "core/samples/arrays/npy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

class Reopening : public testing::Test {
 protected:
  Reopening() {
    must(writeFileAtomically(recipe_.model, onnxBytesFromText(R"(
      g (float[1,4,8,8] x, float[16,4,3,3] w_a, float[8,16,1,1] w_b) => (float[1,8,6,6] y) {
        a = Conv(x, w_a)
        r = Relu(a)
        y = Conv(r, w_b)
      })")));
    writeSamples(recipe_.calibration, 1, 20);
    writeSamples(recipe_.samples, 2, 6);
  }

  static void writeSamples(const std::filesystem::path& path, uint32_t seed, int64_t count) {
    must(writeFileAtomically(path, must(writeNpy(seededFloats({count, 4, 8, 8}, seed)))));
  }

  Pipeline open(bool cached = true) const {
    const Graph source = must(openModel(recipe_.model));
    Conversion opened{recipe_, Timeline(source), 0, source};
    if (cached) opened.cache = std::make_shared<DiskCache>(DiskCache::Place{folder_ / "cache"});
    return {opened, recipe_};
  }

  // The file, and then all that the window would say of it.
  std::vector<std::string> resultsOf(const Pipeline& pipeline) {
    stages_.clear();
    const Task task{
        .onProgress = [&](std::string_view stage, int64_t, int64_t) { stages_.emplace(stage); }};
    const Conversion conversion = *must(pipeline.finish(task));
    std::vector texts{must(exportBytes(conversion, ModelFormat::Tflite))};
    for (int64_t i = 0; const StepCheck& check : must(checkConversion(conversion, task)))
      texts.push_back(conversion.timeline.step(i++).patch.reason + check.detail);
    const Comparison comparison = must(evaluate(conversion, task)).comparison;
    for (const LayerComparison& layer : comparison.layers)
      texts.push_back(fmt::format("{} {}", layer.name, layer.accumulatedSqnrDb));
    texts.push_back(fmt::format("{} {}", comparison.worstSqnrDb(), conversion.fidelity->sqnrDb));
    return texts;
  }

  ScratchFolder folder_;
  Recipe recipe_{.model = folder_ / "m.onnx",
                 .quantize = Precision::Int8,
                 .fixes = {{FixKind::Equalize}, {FixKind::RoundWeights}},
                 .calibration = folder_ / "c.npy",
                 .samples = folder_ / "x.npy"};
  std::set<std::string> stages_;
  std::vector<std::string> slowStages_{"Calibrating", "Fitting layers", "Scoring", "Checking steps",
                                       "Comparing"};
};

TEST_F(Reopening, GivesTheSameFileAndFiguresAndRunsNoSample) {
  const std::vector<std::string> expected = resultsOf(open(/*cached=*/false));
  EXPECT_EQ(resultsOf(open()), expected);
  EXPECT_THAT(stages_, IsSupersetOf(slowStages_));

  EXPECT_EQ(resultsOf(open()), expected);
  for (const std::string& stage : slowStages_) EXPECT_THAT(stages_, Not(Contains(stage)));
}

TEST_F(Reopening, OtherSamplesToJudgeOnKeepWhatCalibrationLearned) {
  resultsOf(open());
  writeSamples(recipe_.samples, 3, 6);
  const std::vector<std::string> expected = resultsOf(open(/*cached=*/false));

  EXPECT_EQ(resultsOf(open()), expected);
  EXPECT_THAT(stages_, Not(Contains("Calibrating")));
}

TEST_F(Reopening, OtherCalibrationDataOrOptionsAreComputedAnew) {
  const std::vector<std::string> first = resultsOf(open());
  writeSamples(recipe_.calibration, 3, 20);
  const std::vector<std::string> second = resultsOf(open());
  EXPECT_NE(second, first);
  EXPECT_EQ(second, resultsOf(open(/*cached=*/false)));

  recipe_.quantize = Precision::Int16;
  EXPECT_EQ(resultsOf(open()), resultsOf(open(/*cached=*/false)));
}

TEST_F(Reopening, ACalibrationOfOldSamplesIsNotFiledUnderTheNewOnes) {
  Pipeline pipeline = open();
  while (pipeline.nextStage() != Pipeline::Stage::Done) pipeline = must(pipeline.advanced({}));
  writeSamples(recipe_.calibration, 3, 21);
  recipe_.quantization.ranges = RangeMethod::MinMax;
  pipeline.setRecipe(recipe_);
  const std::vector<std::string> stale = resultsOf(pipeline);

  const std::vector<std::string> expected = resultsOf(open(/*cached=*/false));
  ASSERT_NE(stale, expected);
  EXPECT_EQ(resultsOf(open()), expected);
}

}  // namespace
}  // namespace lowerdeck::test
