#include <set>

#include "core/graph/graph.h"

namespace lowerdeck {

Graph extractRegion(const Graph& graph, std::span<const NodeId> nodes, const ValueIds& outputs) {
  GraphParts parts{.ids = graph.ids(),
                   .info = {.format = graph.info().format, .opsets = graph.info().opsets}};
  // An ONNX header holds the functions that nodes call. A .tflite's is the whole file.
  if (graph.info().format == ModelFormat::Onnx) parts.info = graph.info();
  std::set<ValueId> needed(outputs.begin(), outputs.end());
  std::set<ValueId> produced;
  for (const NodeId id : std::set<NodeId>(nodes.begin(), nodes.end())) {
    const Node& node = parts.nodes.emplace_back(graph.node(id));
    for (const ValueId read : node.reads()) needed.insert(read);
    produced.insert(node.outputs.begin(), node.outputs.end());
  }
  needed.insert(produced.begin(), produced.end());
  needed.erase(ValueId::None);

  // Names need not be unique among values, but they must be among ports.
  const auto portOf = [&](ValueId id) {
    return Port{.name = fmt::format("{}#{}", graph.value(id).name, static_cast<int>(id)),
                .value = id};
  };
  for (const ValueId id : needed) {
    const Value& value = parts.values.emplace_back(graph.value(id));
    if (!produced.contains(id) && !value.constant) parts.inputs.push_back(portOf(id));
  }
  for (const ValueId id : outputs) parts.outputs.push_back(portOf(id));
  return Graph(std::move(parts));
}

}  // namespace lowerdeck
