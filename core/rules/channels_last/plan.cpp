#include "core/rules/channels_last/plan.h"
#include <functional>
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/axis_role.h"
#include "core/rules/channels_last/rearrangement.h"

namespace lowerdeck {
namespace {

constexpr int64_t kImageRank = 4;

using ValueSet = std::unordered_set<ValueId>;
using Roles = std::vector<std::pair<const Node*, AxisRole>>;  // In execution order.

// The values that some convolution or pool reads as an image, directly or through followers, and
// those that lead to `images` in that way.
ValueSet imageValues(const Roles& order, ValueSet images) {
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const Node& node = *at->first;
    const AxisRole& role = at->second;
    const bool feedsImage =
        std::ranges::any_of(node.outputs, [&](ValueId id) { return images.contains(id); });
    if (role.need == AxisRole::Need::ChannelsLast ||
        (role.need == AxisRole::Need::Either && feedsImage)) {
      // A convolution's run-time weights move too, but they are no image.
      const size_t count = role.need == AxisRole::Need::Either ? role.dataInputs.size() : 1;
      for (size_t i = 0; i < count; ++i) images.insert(node.inputs[role.dataInputs[i]]);
    }
  }
  return images;
}

// Whether less has to be transposed if the node is channel-last.
bool bulkIsChannelsLast(const Graph& graph, const Node& node, const AxisRole& role,
                        const ValueSet& last) {
  int64_t balance = 0;
  bool any = false;
  for (const size_t index : role.dataInputs) {
    const ValueId id = node.inputs[index];
    if (graph.constant(id)) continue;
    const bool isLast = last.contains(id) && graph.type(id).rank() == role.rank;
    const int64_t size = graph.type(id).hasStaticShape() ? elementCount(graph.shape(id)) : 1;
    balance += isLast ? size : -size;
    any = any || isLast;
  }
  return any && balance >= 0;
}

// Whether a Reshape or Transpose gives its result with the channels last at no greater cost.
bool movesCheaplyToLast(const Graph& graph, const Node& node, const ValueSet& last) {
  const std::vector<const Node*> movers = moversBefore(graph, node.output());
  if (movers.empty())
    return transposesBy(graph, &node, toChannelsFirst) && !last.contains(node.input(0));
  Transposes transposes = transposesOf(graph, movers);
  if (const ValueId root = movers.back()->input(0); last.contains(root)) {
    const Permutation toLast = toChannelsLast(graph.type(root).rank());
    transposes.insert(transposes.begin(), {permuted(graph.shape(root), toLast), inverseOf(toLast)});
  }
  const auto cost = [&] {
    const std::optional<Rearrangement> all = combined(transposes);
    return all ? size_t{all->movesElements()} : transposes.size();
  };
  const size_t asItIs = cost();
  const Shape& shape = graph.shape(node.output());
  transposes.push_back({shape, toChannelsLast(std::ssize(shape))});
  return cost() <= asItIs;
}

// The nodes that move. `last` gains the values that will exist in a channel-last form.
std::unordered_set<NodeId> movedNodes(const Graph& graph, const Roles& order, ValueSet& last,
                                      const std::function<bool(const Node&)>& givesLast) {
  std::unordered_set<NodeId> nodes;
  for (const auto& [node, role] : order) {
    if (role.need == AxisRole::Need::ChannelsLast ||
        (role.need == AxisRole::Need::Either && bulkIsChannelsLast(graph, *node, role, last))) {
      nodes.insert(node->id);
      if (graph.type(node->output()).rank() == role.rank)
        last.insert(node->outputs.begin(), node->outputs.end());
    } else if (givesLast(*node)) {
      last.insert(node->output());
    }
  }
  return nodes;
}

// An output is an image if it follows from one without a Reshape.
std::vector<size_t> imageOutputs(const Graph& graph, const Roles& order, ValueSet last) {
  const std::unordered_set<NodeId> moved = movedNodes(graph, order, last, [&](const Node& node) {
    return transposesBy(graph, &node, toChannelsFirst);
  });
  std::vector<size_t> outputs;
  for (size_t index = 0; index < graph.outputs().size(); ++index) {
    const ValueId id = graph.outputs()[index].value;
    const Node* producer = graph.producer(id);
    if (graph.type(id).rank() == kImageRank && last.contains(id) &&
        (!producer || moved.contains(producer->id))) {
      outputs.push_back(index);
    }
  }
  return outputs;
}

}  // namespace

AxisOrderPlan planAxisOrder(const Graph& graph, IoLayout layout) {
  Roles order;
  for (const Node* node : graph.executionOrder())
    order.emplace_back(node, axisRoleOf(graph, *node));
  AxisOrderPlan plan;
  ValueSet last;
  if (layout == IoLayout::Nhwc) {
    const ValueSet images = imageValues(order, {});
    for (size_t index = 0; index < graph.inputs().size(); ++index) {
      const ValueId id = graph.inputs()[index].value;
      if (graph.type(id).rank() != kImageRank || !images.contains(id)) continue;
      plan.inputs.push_back(index);
      last.insert(id);
    }
    plan.outputs = imageOutputs(graph, order, last);
  }

  ValueSet wanted;
  for (const size_t index : plan.outputs) wanted.insert(graph.outputs()[index].value);
  for (const auto& [node, role] : order) {
    if (transposesBy(graph, node, toChannelsLast)) wanted.insert(node->input(0));
  }
  wanted = imageValues(order, std::move(wanted));
  plan.nodes = movedNodes(graph, order, last, [&](const Node& node) {
    return wanted.contains(node.output()) && graph.type(node.output()).rank() >= 3 &&
           movesCheaplyToLast(graph, node, last);
  });
  return plan;
}

}  // namespace lowerdeck
