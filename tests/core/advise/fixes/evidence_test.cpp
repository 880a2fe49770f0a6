#include "core/advise/tuning/evidence.h"

#include <gtest/gtest.h>

#include <cmath>

namespace lowerdeck::test {
namespace {

// One output, with a signal of 100 in each sample.
Score scoreWithNoises(const std::vector<double>& noises) {
  Score score{{.sampleCount = std::ssize(noises)}};
  for (const double noise : noises) {
    const Difference difference{.signal = 100, .noise = noise};
    score.errors.push_back({{difference}, {difference}});
  }
  return score;
}

TEST(Evidence, PoolingSumsTheErrorsAndWeighsTheAccuracies) {
  std::vector<Score> scores{scoreWithNoises({1}), scoreWithNoises({0, 1, 2})};
  const auto answering = [](float answer) {
    return TaskSample{.kind = TaskKind::Classify,
                      .hasTruth = true,
                      .vectors = {{{0}, {answer}}},
                      .trueAnswers = {0}};
  };
  scores[0].task.samples = {answering(0)};
  scores[1].task.samples.assign(3, answering(1));

  const Score all = pooled(scores);

  EXPECT_EQ(all.sampleCount, 4);
  EXPECT_NEAR(all.sqnrDb, 20, 1e-9);  // 400 / 4
  EXPECT_EQ(all.accuracy(), 0.25);
}

TEST(Evidence, OneSampleDoesNotOutvoteTheOthers) {
  // The sum of squares grows from 8 to 10.5, but seven samples of eight improve.
  const Score before = scoreWithNoises({1, 1, 1, 1, 1, 1, 1, 1});
  const Score after = scoreWithNoises({0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 7.7});

  const Gain gain = gainBetween(before, after, 8);

  // A fifth of the lower mean is added to each.
  EXPECT_NEAR(gain.meanDb, (70 * std::log10(1.2 / 0.6) + 10 * std::log10(1.2 / 7.9)) / 8, 1e-9);
  EXPECT_LT(gain.certainDb(), 0);
  EXPECT_NEAR(gainBetween(before, after, 7).certainDb(), 3.01, 0.01);
}

}  // namespace
}  // namespace lowerdeck::test
