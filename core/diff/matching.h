#pragma once

#include <string_view>
#include <vector>

#include "core/base/task.h"
#include "core/diff/outline.h"

namespace lowerdeck {

enum class MatchedBy { Nothing, Weights, Name, Structure };
std::string_view nameOf(MatchedBy matchedBy);

// Which vertex of one outline stands for which of the other.
struct Matching {
  static constexpr int kUnmatched = -1;

  std::vector<int> inSecond;       // By vertex of the first.
  std::vector<int> inFirst;        // By vertex of the second.
  std::vector<MatchedBy> reasons;  // By vertex of the first.
};

// Weights give the first pairs, and names the next. From each pair it spreads to neighbours that
// are alike, with the strictest likeness first. The time is near-linear in vertices and weights.
Result<Matching> matchOutlines(const Outline& first, const Outline& second, const Task& task);

}  // namespace lowerdeck
