#pragma once

#include <cstdint>

#include "core/base/ids.h"

namespace lowerdeck {

// What the user points at. Its ids are those of the graph after `state` steps, and all are None on
// the background and on a folded block.
struct GraphSpot {
  NodeId node = NodeId::None;
  ValueId value = ValueId::None;  // Of an edge, an input or an output.
  NodeId reader = NodeId::None;   // The node that the edge enters.
  int64_t state = 0;
};

}  // namespace lowerdeck
