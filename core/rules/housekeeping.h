#pragma once

#include <algorithm>
#include <array>

#include "core/rewrite/rule.h"

namespace lowerdeck {

// Whether a rule only clears up: it merges no layers, and changes no weights and no precision.
inline bool isHousekeeping(const RuleInfo& rule) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"lift-constant", "fold-constants", "fold-shape", "refine-shape", "remove-dead-node",
       "remove-identity", "upgrade-operator", "spell-as-reshape", "remove-cast",
       "cast-like-to-cast", "remove-casts-in-bodies", "merge-transposes", "transpose-as-reshape",
       "merge-rearrangements", "merge-reshapes"});
  return std::ranges::find(kNames, rule.name) != kNames.end();
}

}  // namespace lowerdeck
