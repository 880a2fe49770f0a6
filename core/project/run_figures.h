#pragma once

#include "core/project/evaluation.h"

namespace lowerdeck {

// What one recipe came to, for holding it against others.
struct RunFigures {
  static Result<RunFigures> of(const Conversion& conversion, const Evaluation& evaluation);

  Recipe recipe;
  std::optional<TaskMetric> metric;  // The task's main one.
  double sqnrDb = 0;                 // Of the worst output or part.
  Harm harm = Harm::None;
  int64_t flashBytes = 0;
  std::optional<int64_t> arenaBytes;
  double milliseconds = 0;  // For one sample in the device engine, on one thread of this machine.
};

// What sets a recipe apart from the defaults: "int8, target micro, 2 fixes"
std::string shortTextOf(const Recipe& recipe);

}  // namespace lowerdeck
