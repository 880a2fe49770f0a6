#include "core/tflite/engine/prepared_node.h"

#include "core/run/float/float_engine.h"
#include "core/tflite/engine/arena.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck::device {

Graph nodeAlone(const Graph& graph, const Node& node,
                const std::function<Shape(const Value&)>& shapeOf) {
  GraphParts parts{.nodes = {node}, .ids = graph.ids()};
  const auto add = [&](ValueId id, std::vector<Port>& ports) {
    if (std::ranges::count(parts.values, id, &Value::id) > 0) return;
    const Value& own = graph.value(id);
    Value& value = parts.values.emplace_back(
        Value{.id = id, .name = own.name, .type = own.type, .constant = own.constant});
    if (value.constant) return;
    value.type.shape = shapeOf(own);
    ports.push_back({fmt::format("port{}", parts.values.size()), id});
  };
  for (const ValueId id : node.reads()) add(id, parts.inputs);
  for (const ValueId id : node.outputs) add(id, parts.outputs);
  return Graph(std::move(parts));
}

Result<PreparedNode> prepareInFloatEngine(const Graph& graph, const Node& node) {
  const Graph region = extractRegion(graph, {&node.id, 1}, node.outputs);
  std::vector<size_t> positions;
  for (const Port& port : region.inputs()) {
    positions.push_back(std::ranges::find(node.inputs, port.value) - node.inputs.begin());
  }
  const Engine engine = TRY(floatEngine(region));
  return PreparedNode{.plain = [=](Inputs inputs) {
    std::vector<Tensor> fed;
    fed.reserve(positions.size());
    for (const size_t position : positions) fed.push_back(inputs[position]);
    return engine.run(fed);
  }};
}

Result<PreparedNode> prepareNode(const Graph& graph, const Node& node, Rounding rounding,
                                 KernelSet kernelSet) {
  if (const auto* custom = node.as<tfl::Opaque>(); custom && custom->meaning)
    return prepareInFloatEngine(graph, node);
  Site site = TRY(siteOf(graph, node, rounding));
  site.kernelSet = kernelSet;
  const Prepare prepare = TRY(chooseKernel(site));
  if (!prepare) {
    const kernels::fast::Kernel shortcut = shortcutOf(site);
    return shortcut ? PreparedNode{{shortcut}} : prepareInFloatEngine(graph, node);
  }

  std::vector<PlainKernel> plain;
  std::vector<kernels::fast::Kernel> fast;
  for (; site.output < node.outputs.size(); ++site.output) {
    Kernel kernel = TRY(prepare(site));
    plain.push_back(std::move(kernel.plain));
    if (kernel.fast && site.wantsFast()) fast.push_back(std::move(kernel.fast));
  }
  if (!fast.empty() && fast.size() == plain.size()) return PreparedNode{std::move(fast)};
  return PreparedNode{.plain = [=](Inputs inputs) -> Result<std::vector<Tensor>> {
    std::vector<Tensor> outputs;
    outputs.reserve(plain.size());
    for (const PlainKernel& kernel : plain) outputs.push_back(TRY(kernel(inputs)));
    return outputs;
  }};
}

Result<std::vector<Tensor>> runPrepared(const Graph& graph, const Node& node,
                                        const PreparedNode& prepared,
                                        const std::function<Tensor(size_t)>& valueAt) {
  if (prepared.plain) {
    const std::vector<Tensor> inputs = TRY(inputsOf(graph, node, valueAt));
    return prepared.plain(inputs);
  }
  std::vector<Tensor> outputs(prepared.fast.size());
  std::vector<Tensor> inputs(node.inputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (const size_t operand : prepared.fast[i].operands) {
      inputs[operand] = TRY(inputOf(graph, node, operand, valueAt));
    }
    outputs[i] = runAlone(prepared.fast[i], inputs, graph.type(node.output(i)));
  }
  return outputs;
}

}  // namespace lowerdeck::device
