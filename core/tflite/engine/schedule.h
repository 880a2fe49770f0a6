#pragma once

#include <mutex>
#include <unordered_map>

#include "core/tflite/engine/prepared_node.h"

namespace lowerdeck::device {

struct ScheduledNode {
  const Node* node = nullptr;
  std::shared_ptr<const PreparedNode> prepared;
  NodePtr owner;  // Of a node that stands in for the graph's.
};

ScheduledNode standInFor(const Node& node, ValueIds inputs, ValueIds outputs,
                         PreparedNode prepared);

// Runs prepared nodes one after the other in an arena, where each value has its place from its
// producer to its last reader. A copy shares the place of its original, some results take that
// of a spent input, and a part of a concatenation may be made where it belongs. Several threads may
// run it at once, and each gets an arena.
class Schedule {
 public:
  // Called after each node, with a function that shows its outputs where they are in the arena.
  // A failure ends the run.
  using AfterNode =
      std::function<Result<void>(const Node& node, const std::function<Tensor(ValueId)>& viewOf)>;

  // The graph must outlive it.
  Schedule(const Graph& graph, std::vector<ScheduledNode> nodes);

  const std::vector<ScheduledNode>& nodes() const { return nodes_; }
  int64_t arenaBytes() const { return arenaBytes_; }

  // Fails unless the inputs have the types of the graph's.
  Result<void> run(std::span<const Tensor> inputs, const AfterNode& afterNode) const;

 private:
  struct Arena {
    Tensor storage;
    std::byte* memory = storage.mutableBytes().data();
    std::vector<std::vector<const std::byte*>> operands;
    std::vector<kernels::fast::Buffers> calls;  // For each fast kernel, in order.
  };

  void plan();
  Arena takeArena() const;
  std::byte* placeOf(const Arena& arena, ValueId id) const;
  Result<void> runPlain(const Arena& arena, const ScheduledNode& scheduled) const;

  const Graph& graph_;
  std::vector<ScheduledNode> nodes_;
  std::unordered_map<ValueId, int64_t> offsets_;
  ValueIds constants_;  // Those that fast kernels read, which stay in the arena.
  int64_t arenaBytes_ = 0;

  mutable std::mutex mutex_;
  mutable std::vector<Arena> idleArenas_;
};

}  // namespace lowerdeck::device
