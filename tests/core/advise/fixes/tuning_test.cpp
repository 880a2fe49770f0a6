#include "core/advise/tuning/tuning.h"

#include "core/advise/tuning/verdict.h"
#include "tests/core/advise/fixes/patient.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class Tunes : public Patient {
 protected:
  Graph source_ = unevenModel("a = HardSwish(u)");
  Graph deep_ = liftOnnxText(R"(
    g (float[1,4,6,6] x, float[32,4,1,1] w_a, float[32,32,3,3] w_b, float[32,32,3,3] w_c,
       float[3,32,1,1] w_d) => (float[1,3,2,2] y) {
      a = Conv(x, w_a)
      b = Conv(a, w_b)
      r = Relu(b)
      c = Conv(r, w_c)
      y = Conv(c, w_d)
    })");
};

TEST_F(Tunes, WinsOnSamplesThatItNeverSawAndKeepsTheScheme) {
  const Tuning tuning = must(tune(source_, recipeWith({}), {}, {}));

  const TuningVerdict verdict = must(judgeTuning(source_, tuning, {}));
  EXPECT_GT(verdict.after.sqnrDb, verdict.before.sqnrDb + 10);
  EXPECT_EQ(tuning.learningSamples, 18);
  EXPECT_EQ(tuning.folds, 4);
  EXPECT_EQ(tuning.best().score.sampleCount, 24);
  EXPECT_EQ(tuning.best().recipe.quantize, Precision::Int8);
  EXPECT_THAT(tuning.best().recipe.quantization.layers, IsEmpty());
}

TEST_F(Tunes, DependsOnNeitherThreadsNorTheJudgingSamples) {
  const Tuning one = must(tune(source_, recipeWith({}), {.mixed = true}, {.threads = 1}));
  std::filesystem::remove(folder_ / "test.npy");
  const Tuning five = must(tune(source_, recipeWith({}), {.mixed = true}, {.threads = 5}));

  EXPECT_EQ(one.best().recipe, five.best().recipe);
  EXPECT_EQ(one.best().score.sqnrDb, five.best().score.sqnrDb);
}

TEST_F(Tunes, KeepsItsBestWhenCancelled) {
  std::stop_source stop;
  Recipe atTheStop;
  const auto stopAtFirstGain = [&](const Tuning& state) {
    atTheStop = state.best().recipe;
    if (!atTheStop.fixes.empty()) stop.request_stop();
  };

  const Tuning tuning =
      must(tune(source_, recipeWith({}), {}, {stop.get_token()}, stopAtFirstGain));

  EXPECT_TRUE(tuning.cancelled);
  EXPECT_EQ(tuning.best().recipe, atTheStop);
  EXPECT_EQ(tuning.trials.size(), 1U);
  EXPECT_GT(tuning.best().score.sqnrDb, tuning.start.score.sqnrDb + 10);
}

TEST_F(Tunes, DropsAFixThatDoesHarmBesideOthersThatHelp) {
  // The samples show all that the mean can reach, so a wider range only makes its steps coarser.
  const Graph source = liftOnnxText(R"(
    g (float[1,4,6,6] x, float[4,4,1,1] w_first, float[64,4,1,1] w_last) => (float[1,64,1,1] y)
      <float[4,1,1,1] up = {40, 1, 1, 1}, float[1,4,1,1] down = {0.025, 1, 1, 1}> {
      wide = Mul(w_first, up)
      u = Conv(x, wide)
      m = GlobalAveragePool(u)
      narrow = Mul(w_last, down)
      y = Conv(m, narrow)
    })");
  const std::vector<float> levels = seededFloats({24, 4}, 1, -1, 1).toFloats();
  std::vector<float> values(levels.size() * 36);
  for (size_t i = 0; i < values.size(); ++i) values[i] = levels[i / 36 % 32];
  write("calibration.npy", Tensor::of({24, 4, 6, 6}, values));

  const std::vector<Fix> fixes = must(tune(source, recipeWith({}), {}, {})).best().recipe.fixes;

  EXPECT_THAT(fixes, Contains(testing::Field(&Fix::kind, FixKind::Equalize)));
  EXPECT_THAT(fixes, testing::Not(Contains(testing::Field(&Fix::kind, FixKind::WidenRange))));
}

TEST_F(Tunes, MeetsASizeThatInt8Exceeds) {
  const int64_t size = std::ssize(bytesOf(must(convert(deep_, recipeWith({}), {}))));
  const TuningGoal goal{.mixed = true, .maxSize = size - 4000};  // Half of one large layer is 4608.

  const Tuning tuning = must(tune(deep_, recipeWith({}), goal, {}));

  EXPECT_LE(std::ssize(bytesOf(must(convert(deep_, tuning.best().recipe, {})))), *goal.maxSize);
  EXPECT_LT(tuning.best().mixture.int4Weights, 0.6);
  EXPECT_TRUE(std::ranges::is_sorted(tuning.points, {}, [](const TuningPoint& point) {
    return point.score.footprint.flashBytes;
  }));
}

TEST_F(Tunes, MeetsAnSqnrThatInt8MissesUnlessTheArenaForbidsIt) {
  const Score int8 = must(tune(deep_, recipeWith({}), {}, {})).best().score;
  TuningGoal goal{.mixed = true, .minSqnrDb = int8.sqnrDb + 3};

  const Tuning free = must(tune(deep_, recipeWith({}), goal, {}));
  goal.maxArena = int8.footprint.arena->totalBytes();
  const Tuning bound = must(tune(deep_, recipeWith({}), goal, {}));

  EXPECT_TRUE(goal.minSqnrDb <= free.best().score.sqnrDb);
  EXPECT_GT(free.best().mixture.wideMultiplyAdds(), 0);
  EXPECT_LE(bound.best().score.footprint.arena->totalBytes(), *goal.maxArena);
  EXPECT_THAT(shortfallText(bound.best().score, goal), HasSubstr("the SQNR is"));
}

TEST_F(Tunes, MixingNeverEndsBelowAGivenInt16) {
  const Tuning tuning = must(tune(source_, recipeWith({}, Precision::Int16), {.mixed = true}, {}));

  EXPECT_GE(tuning.best().score.sqnrDb, tuning.start.score.sqnrDb);
}

TEST_F(Tunes, JudgesAnArgMaxByItsScores) {
  const Graph source = liftOnnxText(R"(
    g (float[1,4,6,6] x, float[9,4,1,1] w_a) => (int64[1,6,6] y) {
      scores = Conv(x, w_a)
      y = ArgMax<axis = 1, keepdims = 0>(scores)
    })");

  // int8 keeps about 40 dB of the scores, while one wrong index in a hundred leaves about 20.
  EXPECT_GT(must(tune(source, recipeWith({}), {}, {})).start.score.logitSqnrDb, 35);
}

TEST_F(Tunes, LeavesWhatItCannotImprove) {
  const Graph still = liftOnnxText("g (float[1,4,6,6] x) => (float[1,144] y) { y = Flatten(x) }");
  EXPECT_THAT(must(tune(still, recipeWith({}), {}, {})).best().recipe.fixes, IsEmpty());
  EXPECT_THAT(must(tune(source_, recipeWith({}, Precision::Fp16), {}, {})).trials, IsEmpty());

  write("calibration.npy", seededFloats({1, 4, 6, 6}, 1));
  EXPECT_THAT(must(tune(source_, recipeWith({}), {}, {})).notes, Contains(HasSubstr("held back")));
}

}  // namespace
}  // namespace lowerdeck::test
