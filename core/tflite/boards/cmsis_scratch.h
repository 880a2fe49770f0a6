#pragma once

#include "core/backend/arena.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// What CMSIS-NN's kernel for an operator takes from the arena, in bytes.
struct CmsisMemory {
  int64_t scratch = 0;  // While it runs.
  int64_t persistent = 0;
};
CmsisMemory cmsisMemoryOf(const Graph& graph, const Node& node, BoardKernels core);

}  // namespace lowerdeck
