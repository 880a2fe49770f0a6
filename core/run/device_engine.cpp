#include "core/run/device_engine.h"

#include <unordered_map>
#include <unordered_set>

#include "core/run/device/registry.h"
#include "core/run/float_engine.h"

namespace lowerdeck {

using NodeRunner = std::function<Result<std::vector<Tensor>>(device::Inputs)>;

struct PreparedNode {
  const Node* node = nullptr;
  NodeRunner run;
  ValueIds lastUses;  // The values that nothing needs after this node.
};

namespace {

Result<NodeRunner> floatRunnerOf(const Graph& graph, const Node& node) {
  const Graph region = extractRegion(graph, {&node.id, 1}, node.outputs);
  std::vector<size_t> positions;
  for (const Port& port : region.inputs()) {
    positions.push_back(std::ranges::find(node.inputs, port.value) - node.inputs.begin());
  }
  const FloatEngine engine = TRY(FloatEngine::create(region));
  return NodeRunner([=](device::Inputs inputs) {
    std::vector<Tensor> fed;
    fed.reserve(positions.size());
    for (const size_t position : positions) fed.push_back(inputs[position]);
    return engine.run(fed);
  });
}

Result<NodeRunner> runnerOf(const Graph& graph, const Node& node, Rounding rounding) {
  device::Site site = TRY(device::siteOf(graph, node, rounding));
  const device::Prepare prepare = TRY(device::chooseKernel(site));
  if (!prepare) return floatRunnerOf(graph, node);
  std::vector<device::Kernel> kernels;
  for (; site.output < node.outputs.size(); ++site.output) kernels.push_back(TRY(prepare(site)));
  return NodeRunner([=](device::Inputs inputs) -> Result<std::vector<Tensor>> {
    std::vector<Tensor> outputs;
    outputs.reserve(kernels.size());
    for (const device::Kernel& kernel : kernels) outputs.push_back(TRY(kernel(inputs)));
    return outputs;
  });
}

template <class T>
Result<T> atNode(Result<T> result, const Node& node) {
  return std::move(result).context("node '{}' ({})", node.name, node.op.name());
}

void markLastUses(const Graph& graph, std::vector<PreparedNode>& nodes) {
  std::unordered_set<ValueId> needed;
  for (const Port& port : graph.outputs()) needed.insert(port.value);
  for (auto prepared = nodes.rbegin(); prepared != nodes.rend(); ++prepared) {
    for (const ValueIds* ids : {&prepared->node->inputs, &prepared->node->outputs}) {
      for (const ValueId id : *ids) {
        if (needed.insert(id).second) prepared->lastUses.push_back(id);
      }
    }
  }
}

Result<std::vector<Tensor>> runPrepared(const Graph& graph, const PreparedNode& prepared,
                                        const std::function<Tensor(size_t)>& valueAt) {
  const Node& node = *prepared.node;
  const std::vector<Tensor> inputs = TRY(atNode(device::inputsOf(graph, node, valueAt), node));
  return atNode(prepared.run(inputs), node);
}

}  // namespace

struct DeviceEngine::Program {
  Graph graph;
  std::vector<PreparedNode> nodes;  // In execution order.
  std::unordered_map<NodeId, size_t> positions;
};

Result<DeviceEngine> DeviceEngine::create(const Graph& graph, Rounding rounding) {
  TRY(validate(graph));
  Program program{.graph = graph};
  for (const Node* node : program.graph.executionOrder()) {
    program.positions[node->id] = program.nodes.size();
    NodeRunner runner = TRY(atNode(runnerOf(graph, *node, rounding), *node));
    program.nodes.push_back({node, std::move(runner)});
  }
  markLastUses(graph, program.nodes);
  DeviceEngine engine;
  engine.program_ = std::make_shared<const Program>(std::move(program));
  return engine;
}

Result<std::vector<Tensor>> DeviceEngine::run(std::span<const Tensor> inputs,
                                              const Observer& observer) const {
  const Graph& graph = program_->graph;
  if (inputs.size() != graph.inputs().size()) {
    return fail("{} inputs were given; expected {}.", inputs.size(), graph.inputs().size());
  }
  std::unordered_map<ValueId, Tensor> live;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = graph.inputs()[i];
    TRY(device::checkFed(port.name, graph.type(port.value), inputs[i]));
    live[port.value] = inputs[i];
  }

  for (const PreparedNode& prepared : program_->nodes) {
    const Node& node = *prepared.node;
    const std::vector<Tensor> outputs =
        TRY(runPrepared(graph, prepared, [&](size_t i) { return live.at(node.input(i)); }));
    if (observer) observer(node, outputs);
    for (size_t i = 0; i < outputs.size(); ++i) live[node.output(i)] = outputs[i];
    for (const ValueId id : prepared.lastUses) live.erase(id);
  }

  std::vector<Tensor> outputs;
  for (const Port& port : graph.outputs()) {
    const Constant constant = graph.constant(port.value);
    outputs.push_back(constant ? constant.load() : live.at(port.value));
  }
  return outputs;
}

Result<std::vector<Tensor>> DeviceEngine::runNode(NodeId node,
                                                  std::span<const Tensor> inputs) const {
  const PreparedNode& prepared = program_->nodes[program_->positions.at(node)];
  CHECK(inputs.size() == prepared.node->inputs.size());
  return runPrepared(program_->graph, prepared, [&](size_t i) { return inputs[i]; });
}

}  // namespace lowerdeck
