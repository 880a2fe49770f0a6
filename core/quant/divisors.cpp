#include "core/quant/divisors.h"

#include <algorithm>
#include <ranges>

namespace lowerdeck {
namespace {

bool dividesBy(const Node& node, ValueId id) {
  using enum OpKind;
  return (node.input(1) == id && node.isOneOf({Div, FloorDiv})) ||
         (node.input(0) == id && node.isOneOf({Log, Rsqrt}));
}

// What norms, variances and probabilities are made with. The search ends at any other operator.
bool computesMagnitude(const Node& node) {
  using enum OpKind;
  return node.isOneOf({Abs, Add, Sigmoid, Maximum, Mean, Minimum, Mul, Reshape, Softmax, Sqrt,
                       Square, SquaredDifference, Sum, Transpose});
}

bool keepsFromZero(const Graph& graph, const Node& node) {
  const auto isOneNumber = [&](ValueId id) {
    return graph.constant(id) && graph.constant(id).size() == 1;
  };
  return node.isOneOf({OpKind::Add, OpKind::Maximum}) &&
         std::ranges::any_of(node.inputs, isOneNumber);
}

}  // namespace

std::unordered_map<NodeId, const Node*> findDivisorNodes(const Graph& graph) {
  std::unordered_map<NodeId, const Node*> found;
  std::vector<const Node*> order = graph.executionOrder();
  std::ranges::reverse(order);
  for (const Node* node : order) {
    if (!computesMagnitude(*node)) continue;
    const Node* divider = nullptr;
    bool hasOtherReader = false;
    for (const NodeId user : graph.users(node->output())) {
      if (dividesBy(graph.node(user), node->output())) {
        divider = &graph.node(user);
      } else if (found.contains(user)) {
        divider = found.at(user);
      } else {
        hasOtherReader = true;
      }
    }
    if (divider && (!hasOtherReader || keepsFromZero(graph, *node))) found[node->id] = divider;
  }
  return found;
}

std::unordered_map<NodeId, const Node*> findPositionNodes(const Graph& graph) {
  using enum OpKind;
  std::unordered_map<NodeId, const Node*> found;
  const std::vector<const Node*> order = graph.executionOrder();
  for (const Node* node : order | std::views::reverse) {
    if (!node->isOneOf({Abs, Add, Broadcast, Concat, Div, Maximum, Minimum, Mul, Reshape, Select,
                        StridedSlice, Sub, Sum, Transpose}))
      continue;
    for (const NodeId id : graph.users(node->output())) {
      const Node& user = graph.node(id);
      const bool makesIndex = user.is(Cast) && isInteger(graph.type(user.output()).element) &&
                              sizeOf(graph.type(user.output()).element) >= 4;
      if (makesIndex || user.isOneOf({Round, Suppression})) found[node->id] = &user;
      if (found.contains(id)) found.try_emplace(node->id, found.at(id));
    }
  }
  return found;
}

}  // namespace lowerdeck
