#include "core/run/device_engine.h"

#include <chrono>
#include <unordered_map>
#include <utility>

#include "core/run/device/arena.h"
#include "core/run/device/schedule.h"

namespace lowerdeck {

struct DeviceEngine::Program {
  Program(Graph model, std::vector<device::ScheduledNode> nodes)
      : graph(std::move(model)), schedule(graph, std::move(nodes)) {
    for (const device::ScheduledNode& scheduled : schedule.nodes()) {
      byId[scheduled.node->id] = &scheduled;
    }
  }

  Graph graph;
  device::Schedule schedule;
  std::unordered_map<NodeId, const device::ScheduledNode*> byId;
};

Result<DeviceEngine> DeviceEngine::create(const Graph& graph, Rounding rounding) {
  return create(graph, DeviceOptions{rounding});
}

Result<DeviceEngine> DeviceEngine::create(const Graph& graph, const DeviceOptions& options) {
  TRY(validate(graph));
  std::vector<device::ScheduledNode> nodes;
  nodes.reserve(graph.nodeCount());
  for (const Node* node : graph.executionOrder()) {
    auto prepared = std::make_shared<const device::PreparedNode>(TRY(device::atNode(
        device::prepareNode(graph, *node, options.rounding, options.kernels), *node)));
    nodes.push_back({node, std::move(prepared)});
  }
  DeviceEngine engine;
  engine.program_ = std::make_shared<const Program>(graph, std::move(nodes));
  return engine;
}

Result<std::vector<Tensor>> DeviceEngine::run(std::span<const Tensor> inputs,
                                              const Observer& observer) const {
  if (!observer) return program_->schedule.run(inputs, {});
  return program_->schedule.run(inputs, [&](const Node& node, const auto& viewOf) -> Result<void> {
    std::vector<Tensor> copies;
    copies.reserve(node.outputs.size());
    for (const ValueId id : node.outputs) {
      copies.push_back(device::copiedTensor(program_->graph.type(id), viewOf(id).bytes().data()));
    }
    observer(node, copies);
    return {};
  });
}

Result<std::vector<double>> DeviceEngine::secondsOfNodes(std::span<const Tensor> inputs) const {
  std::vector<double> seconds;
  seconds.reserve(program_->schedule.nodes().size());
  auto last = std::chrono::steady_clock::now();
  TRY(program_->schedule.run(inputs, [&](const Node&, const auto&) -> Result<void> {
    const auto start = std::exchange(last, std::chrono::steady_clock::now());
    seconds.push_back(std::chrono::duration<double>(last - start).count());
    return {};
  }));
  return seconds;
}

Result<std::vector<Tensor>> DeviceEngine::runNode(NodeId node,
                                                  std::span<const Tensor> inputs) const {
  const auto& [own, prepared] = *program_->byId.at(node);
  CHECK(inputs.size() == own->inputs.size());
  return device::atNode(
      device::runPrepared(program_->graph, *own, *prepared, [&](size_t i) { return inputs[i]; }),
      *own);
}

bool DeviceEngine::hasFastKernel(NodeId node) const {
  return !program_->byId.at(node)->prepared->plain;
}

int64_t DeviceEngine::arenaBytes() const { return program_->schedule.arenaBytes(); }

}  // namespace lowerdeck
