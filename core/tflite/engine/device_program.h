#pragma once

#include <unordered_set>

#include "core/backend/backend.h"
#include "core/tflite/engine/schedule.h"

namespace lowerdeck::device {

// Runs a graph of tfl.* operators on our own kernels, in an arena.
class DeviceProgram final : public Engine::Program {
 public:
  // Its integer results equal TFLite Micro's bit for bit, or those of LiteRT's reference kernels
  // where Micro has none. Float operators that have no kernel here go to the float engine.
  static Engine::Loaded load(const Graph& graph, const ValueIds& values,
                             const DeviceOptions& options);
  // A convolutional float graph, on kernels that are faster and round otherwise; or null. Each
  // value is shown as soon as it is computed, while it is in the cache.
  static Engine::Loaded loadForStatistics(const Graph& graph, const ValueIds& values, int threads);

  // `nodes` are the graph's, and `scheduled` what a whole run does in their place.
  DeviceProgram(Graph graph, const ValueIds& values, const std::vector<ScheduledNode>& nodes,
                std::vector<ScheduledNode> scheduled);

  Result<void> run(std::span<const Tensor> inputs, const Engine::Observer& show) const override;
  bool reusesMemory() const override { return true; }
  Result<std::vector<Tensor>> runNode(NodeId node, std::span<const Tensor> inputs) const override;

  // Runs the graph, and gives the time that each node took, in execution order.
  Result<std::vector<double>> secondsOfNodes(std::span<const Tensor> inputs) const;
  bool hasFastKernel(NodeId node) const { return !byId_.at(node).prepared->plain; }
  // The memory that each concurrent run takes for its activations.
  int64_t arenaBytes() const { return schedule_.arenaBytes(); }

 private:
  Graph graph_;
  std::unordered_set<ValueId> wanted_;
  Schedule schedule_;
  std::unordered_map<NodeId, ScheduledNode> byId_;
};

}  // namespace lowerdeck::device
