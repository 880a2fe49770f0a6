#pragma once

#include <string>

#include "core/advise/tuning/tuning.h"

namespace lowerdeck {

struct TuningVerdict {
  Score before;
  Score after;
};

// Fails as judgeTuning() would if the recipe's samples or labels do not suit the model.
// It gives notes about them.
Result<std::vector<std::string>> checkJudgingSamples(const Graph& source, const Recipe& recipe,
                                                     const Task& task);

// Scores the recipe as given and the chosen one on the recipe's samples, which tuning never saw.
Result<TuningVerdict> judgeTuning(const Graph& source, const Tuning& tuning, const Task& task,
                                  const CustomMetric& metric = {});

// "the file takes 612 KB, which is 12 KB too much"; empty if the goal is met.
std::string shortfallText(const Score& score, const TuningGoal& goal);

}  // namespace lowerdeck
