#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/base/task.h"
#include "core/graph/graph.h"
#include "core/kernels/rounding.h"

namespace lowerdeck {

// Takes many samples through a graph together, only as far as it is asked to. It keeps the
// activations that are still to be read, so the nodes ahead may change between two calls.
class Lockstep {
 public:
  // `samples` has a tensor for each input of `graph`. With `device` the device engine runs them,
  // and otherwise the float engine.
  Lockstep(const Graph& graph, const std::vector<std::vector<Tensor>>& samples,
           std::optional<Rounding> device);

  // The value for each sample. It has a reader that has not run.
  Result<std::vector<Tensor>> advanceTo(const Graph& graph, ValueId id, const Task& task);

 private:
  std::vector<NodeId> claimAncestors(const Graph& graph, ValueId id);
  bool isAwaited(const Graph& graph, ValueId id) const;
  Result<void> runRegion(const Graph& region, const Task& task);

  std::optional<Rounding> device_;
  int64_t sampleCount_;
  std::unordered_set<NodeId> done_;
  std::unordered_map<ValueId, std::vector<Tensor>> live_;
};

}  // namespace lowerdeck
