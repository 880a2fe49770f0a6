#pragma once

#include "core/graph/graph.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// The simpler operators by which ONNX defines a node's. The graph has the node's inputs and outputs
// without the omitted ones. Its nodes are named after the node, and have its sources.
Result<Graph> functionBodyOf(const Graph& graph, const Node& node);

}  // namespace lowerdeck
