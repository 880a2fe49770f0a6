#include "core/quant/fitting/lockstep.h"

#include "core/backends/backends.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {

Lockstep::Lockstep(const Graph& graph, const std::vector<std::vector<Tensor>>& samples,
                   std::optional<Rounding> device)
    : device_(device), sampleCount_(std::ssize(samples)) {
  for (const std::vector<Tensor>& inputs : samples) {
    for (size_t i = 0; i < inputs.size(); ++i) live_[graph.inputs()[i].value].push_back(inputs[i]);
  }
}

Result<std::vector<Tensor>> Lockstep::advanceTo(const Graph& graph, ValueId id, const Task& task) {
  const std::vector<NodeId> nodes = claimAncestors(graph, id);
  ValueIds awaited;
  for (const NodeId node : nodes) {
    for (const ValueId output : graph.node(node).outputs) {
      if (output != ValueId::None && isAwaited(graph, output)) awaited.push_back(output);
    }
  }
  if (!nodes.empty()) TRY(runRegion(extractRegion(graph, nodes, awaited), task));
  std::erase_if(live_, [&](const auto& entry) { return !isAwaited(graph, entry.first); });
  return live_.at(id);
}

// The nodes that the value needs and that have not run. From now on they count as done.
std::vector<NodeId> Lockstep::claimAncestors(const Graph& graph, ValueId id) {
  std::vector<NodeId> nodes;
  for (ValueIds wanted{id}; !wanted.empty();) {
    const Node* producer = graph.producer(wanted.back());
    wanted.pop_back();
    if (!producer || !done_.insert(producer->id).second) continue;
    nodes.push_back(producer->id);
    std::ranges::copy(producer->reads(), std::back_inserter(wanted));
  }
  return nodes;
}

bool Lockstep::isAwaited(const Graph& graph, ValueId id) const {
  return std::ranges::any_of(graph.users(id), [&](NodeId user) { return !done_.contains(user); });
}

Result<void> Lockstep::runRegion(const Graph& region, const Task& task) {
  const Engine engine =
      TRY(device_ ? deviceEngine(region, {*device_}) : floatEngine(region, FloatMode::Fast));
  std::vector<std::vector<Tensor>> columns(region.outputs().size());
  TRY(forEachInOrder(task, "", sampleCount_, [&](int64_t sample) -> Result<Merge> {
    std::vector<Tensor> inputs;
    inputs.reserve(region.inputs().size());
    for (const Port& port : region.inputs()) inputs.push_back(live_.at(port.value)[sample]);
    std::vector<Tensor> outputs = TRY(engine.run(inputs));
    return Merge([&columns, outputs = std::move(outputs)] {
      for (size_t i = 0; i < outputs.size(); ++i) columns[i].push_back(outputs[i]);
    });
  }));
  for (size_t i = 0; i < columns.size(); ++i) {
    live_[region.outputs()[i].value] = std::move(columns[i]);
  }
  return {};
}

}  // namespace lowerdeck
