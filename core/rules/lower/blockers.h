#pragma once

#include <string>
#include <vector>

#include "core/rewrite/timeline.h"
#include "core/rules/options.h"

namespace lowerdeck {

struct Blocker {
  NodeId node = NodeId::None;        // None when it is about an input or output.
  std::string nodeName;              // Or the name of that input or output.
  std::vector<std::string> sources;  // The names of the source nodes that it came from.
  std::string reason;                // The cause, and a way out.
};

// Everything that keeps timeline.result() from being written as a .tflite that the target runs:
// inputs first, then nodes in execution order.
std::vector<Blocker> findBlockers(const Timeline& timeline, Target target);

}  // namespace lowerdeck
