#include "core/mnn/ops/formats.h"

namespace lowerdeck::mnn {

Format formatOf(const Graph& graph, ValueId id) {
  for (const Node* node = graph.producer(id); node; node = graph.producer(id)) {
    if (const auto* op = node->as<Operator>()) return op->outputFormat(graph.operands(*node));
    id = node->input(0);
  }
  // Edits put only a few nodes in front of a file's own.
  constexpr int kFarthest = 16;
  for (int steps = 0; steps < kFarthest && !graph.constant(id) && !graph.users(id).empty();
       ++steps) {
    const Node& reader = graph.node(graph.users(id).front());
    if (const auto* op = reader.as<Operator>())
      return op->format(std::ranges::find(reader.inputs, id) - reader.inputs.begin());
    id = reader.output();
  }
  return Format::NCHW;
}

ValueId tensorBehind(const Graph& graph, ValueId id) {
  while (const Node* conversion = graph.producer<Conversion>(id)) id = conversion->input(0);
  return id;
}

}  // namespace lowerdeck::mnn
