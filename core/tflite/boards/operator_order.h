#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

// Runs the operators in another order, if the arena is then smaller.
Outcome orderForArena(const Graph& graph);

}  // namespace lowerdeck
