#include "core/rules/channels_last/plan.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/axis_role.h"

namespace lowerdeck {
namespace {

constexpr int64_t kImageRank = 4;

// The values that some convolution or pool reads as an image, directly or through followers.
std::unordered_set<ValueId> imageValues(const Graph& graph, const std::vector<const Node*>& order) {
  std::unordered_set<ValueId> images;
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const Node& node = **at;
    const AxisRole role = axisRoleOf(graph, node);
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
                        const std::unordered_set<ValueId>& last) {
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

}  // namespace

AxisOrderPlan planAxisOrder(const Graph& graph, IoLayout layout) {
  const std::vector<const Node*> order = graph.executionOrder();
  AxisOrderPlan plan;
  std::unordered_set<ValueId> last;  // Values that will exist in a channel-last form.

  if (layout == IoLayout::Nhwc) {
    const std::unordered_set<ValueId> images = imageValues(graph, order);
    for (size_t index = 0; index < graph.inputs().size(); ++index) {
      const ValueId id = graph.inputs()[index].value;
      if (graph.type(id).rank() != kImageRank || !images.contains(id)) continue;
      plan.inputs.push_back(index);
      last.insert(id);
    }
  }

  for (const Node* node : order) {
    const AxisRole role = axisRoleOf(graph, *node);
    if (role.need == AxisRole::Need::ChannelsLast ||
        (role.need == AxisRole::Need::Either && bulkIsChannelsLast(graph, *node, role, last))) {
      plan.nodes.insert(node->id);
      if (graph.type(node->output()).rank() == role.rank) {
        last.insert(node->outputs.begin(), node->outputs.end());
      }
    } else if (transposesBy(graph, node, toChannelsFirst)) {
      last.insert(node->output());
    }
  }

  for (size_t index = 0; layout == IoLayout::Nhwc && index < graph.outputs().size(); ++index) {
    const ValueId id = graph.outputs()[index].value;
    const Node* producer = graph.producer(id);
    if (graph.type(id).rank() == kImageRank && last.contains(id) &&
        (!producer || plan.nodes.contains(producer->id))) {
      plan.outputs.push_back(index);
    }
  }
  return plan;
}

}  // namespace lowerdeck
