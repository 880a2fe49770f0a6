#pragma once

#include <optional>
#include <vector>

#include "core/advise/tuning/workbench.h"

namespace lowerdeck {

struct Candidates {
  std::vector<Fix> fixes;
  std::optional<Fix> withoutMuls;  // Equalizes in place of the one in `fixes`, if that adds MULs.
};

// Of equalizing, narrowing and widening, those that would change the recipe's file.
Result<Candidates> candidatesFor(const Recipe& recipe, Workbench& bench, const Task& task);

}  // namespace lowerdeck
