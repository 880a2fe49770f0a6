#pragma once

#include "core/graph/graph.h"

namespace lowerdeck {

// What one index of a lowered value's last axis is called: "channel" if a layer gives or takes them
// as such, and otherwise "position", as in time or among tokens.
std::string_view lastAxisNameOf(const Graph& graph, ValueId value);

}  // namespace lowerdeck
