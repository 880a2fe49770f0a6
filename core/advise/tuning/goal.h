#pragma once

#include <span>

#include "core/advise/tuning/tuning.h"

namespace lowerdeck {

// Unless an SQNR is asked for, wider types go no further than this share of the multiply-adds, or
// than they went in the recipe as given.
inline constexpr double kUsualWideShare = 0.25;

// The most by which the file or the arena exceeds its limit, as a factor; 1 if both fit.
double excessOf(const Footprint& footprint, const TuningGoal& goal);

// Of the points that fit: the cheapest that has the accuracy, if one is asked for and some point
// has it; or else the best, by the task where the samples can tell, and otherwise by SQNR.
// Unless floats are forbidden, one that is slower than both the float model and `given` is taken
// only if no other will do.
// If none fits, the one that comes nearest.
size_t choosePoint(std::span<const TuningPoint> points, const TuningGoal& goal,
                   const TuningPoint& given);

}  // namespace lowerdeck
