#include "core/ops/onnx/onnx_op.h"
#include "core/rules/channels_last/axis_role.h"
#include "core/rules/channels_last/rules.h"

namespace lowerdeck {

// Changes nothing. Names the node that forces each remaining Transpose.
Outcome explainTranspose(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "Transpose")) return noMatch();
  const auto named = [&](const Node& other) {
    return fmt::format("'{}' ({})", other.name, graph.describe(other).title);
  };
  const Node* producer = graph.producer(node.input(0));
  const std::string from =
      producer ? named(*producer) : fmt::format("the input '{}'", graph.value(node.input(0)).name);
  const std::span<const NodeId> users = graph.users(node.output());
  const std::string to = users.empty()
                             ? fmt::format("the output '{}'", graph.value(node.output()).name)
                             : named(graph.node(users[0]));

  const bool isFromSource = std::ranges::count(node.sources, node.id) > 0;
  if (isFromSource) return decline("The source transposes here, between {} and {}.", from, to);
  if (transposesBy(graph, &node, toChannelsLast)) {
    return decline("It is forced by {}, which has channels first, where {} needs them last.", from,
                   to);
  }
  return decline("It is forced by {}, which needs the source's axis order.", to);
}

}  // namespace lowerdeck
