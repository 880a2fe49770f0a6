#pragma once

#include <optional>

#include "core/run/float_engine.h"
#include "core/run/step_check.h"

namespace lowerdeck {

// Runs a graph in the float engine to look at values inside it.
class FloatProbe {
 public:
  // `values` may repeat, and may include inputs and constants.
  static Result<FloatProbe> create(const Graph& graph, const ValueIds& values);

  // Gives those values and the graph's inputs. Several threads may call this at once.
  Result<Captured> run(std::span<const Tensor> inputs) const;

 private:
  Graph graph_;
  ValueIds constants_;
  ValueIds computed_;
  std::optional<FloatEngine> engine_;  // Missing if nothing is to be computed.
};

}  // namespace lowerdeck
