#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// How an operator cares about axis order.
struct AxisRole {
  enum class Need {
    AsItIs,        // Its meaning depends on the order: Reshape, MatMul, anything unknown.
    Either,        // It can be rewritten for either order.
    ChannelsLast,  // TFLite has it only for channels last.
  };
  Need need = Need::AsItIs;
  int64_t rank = 0;
  std::vector<size_t> dataInputs;  // The inputs whose axes move. They may broadcast.
};

AxisRole axisRoleOf(const Graph& graph, const Node& node);

// Whether the node, which may be null, is a Transpose by toChannelsLast or toChannelsFirst.
bool transposesBy(const Graph& graph, const Node* node, Permutation (*direction)(int64_t));

}  // namespace lowerdeck
