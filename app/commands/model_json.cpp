#include "app/commands/json.h"
#include "core/backends/backends.h"
#include "core/ops/operator_name.h"

namespace lowerdeck {
namespace {

Json tensorJson(const std::string& name, const TensorType& type) {
  const QuantParams quant = type.quant.value_or(QuantParams());
  Json json{{"name", name},
            {"shape", type.ranked ? Json(type.shape) : Json()},
            {"type", nameOf(type.element)},
            {"scales", quant.scales},
            {"zero_points", quant.zeroPoints},
            {"axis", type.quant && !quant.inBlocks() ? Json(quant.axis) : Json()}};
  if (quant.inBlocks()) json["block"] = quant.block;
  if (!quant.offsets.empty()) json["offsets"] = quant.offsets;
  if (quant.codes) json["codes"] = {quant.codes->min, quant.codes->max};
  return json;
}

Json portsJson(const Graph& graph, const std::vector<Port>& ports) {
  Json json = Json::array();
  for (const Port& port : ports) json.push_back(tensorJson(port.name, graph.type(port.value)));
  return json;
}

Json valueNamesJson(const Graph& graph, const ValueIds& ids) {
  Json json = Json::array();
  for (const ValueId id : ids) json.push_back(id == ValueId::None ? "" : graph.value(id).name);
  return json;
}

Json placementJson(const Graph& graph, const std::optional<Placement>& placement) {
  if (!placement) return {};
  Json json{{"accelerator", placement->accelerator},
            {"pieces", placement->pieces},
            {"fallbacks", Json::array()}};
  for (const Placement::Fallback& fallback : placement->fallbacks) {
    const Node& node = graph.node(fallback.node);
    json["fallbacks"].push_back({{"node", node.name},
                                 {"op", operatorNameOf(node.op)},
                                 {"outputs", valueNamesJson(graph, node.outputs)},
                                 {"reason", fallback.reason}});
  }
  return json;
}

}  // namespace

Json boardFaultsJson(const Graph& graph) {
  Json json = Json::array();
  for (const Node* node : graph.executionOrder()) {
    for (const BoardNotice& fault : backendOf(graph).boardNoticesOf(graph, *node)) {
      json.push_back({{"node", node->name},
                      {"op", operatorNameOf(node->op)},
                      {"limit", fault.name},
                      {"text", fault.text}});
    }
  }
  return json;
}

Json modelJson(const Graph& graph, const std::optional<Placement>& placement) {
  Json json{{"format", extensionOf(graph.info().format).substr(1)},
            {"producer", graph.info().producer},
            {"inputs", portsJson(graph, graph.inputs())},
            {"outputs", portsJson(graph, graph.outputs())},
            {"nodes", Json::array()},
            {"tensors", Json::array()},
            {"board_faults", boardFaultsJson(graph)},
            {"placement", placementJson(graph, placement)}};
  for (const Node* node : graph.executionOrder()) {
    json["nodes"].push_back({{"name", node->name},
                             {"op", operatorNameOf(node->op)},
                             {"inputs", valueNamesJson(graph, node->inputs)},
                             {"outputs", valueNamesJson(graph, node->outputs)}});
    if (const auto& opaque = node->traits().opaque) json["nodes"].back()["not_run"] = *opaque;
  }
  for (const Value* value : graph.values()) {
    json["tensors"].push_back(tensorJson(value->name, value->type));
    json["tensors"].back()["constant"] = static_cast<bool>(value->constant);
  }
  return json;
}

}  // namespace lowerdeck
