#pragma once

#include <functional>
#include <string_view>

#include "core/graph/graph.h"
#include "core/graph/outcome.h"

namespace lowerdeck {

// How a rule is known to people and scripts. The texts are string literals.
struct RuleInfo {
  std::string_view name;   // "fuse-activation": stable, for JSON and recipes
  std::string_view title;  // "Fuse activation into layer"
  std::string_view label;  // "Clamp into": followed by the patch's subject in the list of steps
};

// Looks at one node and its surroundings.
struct Rule {
  RuleInfo info;
  std::function<Outcome(const Graph&, const Node&)> apply;
};

}  // namespace lowerdeck
