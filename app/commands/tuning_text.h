#pragma once

#include "core/advise/tuning/verdict.h"
#include "core/base/text.h"

namespace lowerdeck {

inline Failure missingPoint(const Tuning& tuning, size_t point) {
  return fail("--point is {}, but there are {}.", point,
              countText(std::ssize(tuning.points), "point"));
}

inline std::string missText(const Tuning& tuning, const TuningGoal& goal) {
  return fmt::format("The recipe misses the goal: {}.{}", shortfallText(tuning.best().score, goal),
                     goal.mixed ? "" : " --mixed allows other types.");
}

}  // namespace lowerdeck
