#include "core/diff/outline.h"

#include "core/diff/stored_operand.h"
#include "core/ops/operator_name.h"

namespace lowerdeck {
namespace {

OutlineVertex vertexOfNode(const Graph& graph, const Node& node) {
  OutlineVertex vertex{.node = &node,
                       .name = node.name,
                       .op = operatorNameOf(node.op),
                       .description = graph.describe(node),
                       .operands = node.inputs,
                       .results = node.outputs,
                       .isCarrier = carriesConstant(graph, node)};
  vertex.operands.insert(vertex.operands.end(), node.captures.begin(), node.captures.end());
  return vertex;
}

}  // namespace

Outline::Outline(Graph source) : graph(std::move(source)) {
  for (const Port& port : graph.inputs()) {
    vertices.push_back({.name = port.name, .op = "input", .results = {port.value}});
  }
  for (const Node* node : graph.executionOrder()) vertices.push_back(vertexOfNode(graph, *node));
  for (int index = 0; index < size(); ++index) {
    for (const ValueId result : vertices[index].results) vertexOf[result] = index;
  }
  vertexOf.erase(ValueId::None);
  for (const Port& port : graph.outputs()) {
    vertices.push_back(
        {.name = port.name, .op = "output", .operands = {port.value}, .results = {port.value}});
  }

  for (int index = 0; index < size(); ++index) {
    OutlineVertex& vertex = vertices[index];
    if (const Value* result =
            vertex.results.empty() ? nullptr : graph.findValue(vertex.results[0])) {
      vertex.type = result->type;
      vertex.tensorName = result->name;
    }
    for (int slot = 0; slot < std::ssize(vertex.operands); ++slot) {
      const auto producer = vertexOf.find(vertex.operands[slot]);
      if (producer == vertexOf.end()) continue;
      vertex.producers.push_back({producer->second, slot});
      vertices[producer->second].readers.push_back({index, slot});
    }
  }
}

}  // namespace lowerdeck
