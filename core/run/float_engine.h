#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// Runs any state of a graph through its ONNX spelling in ONNX Runtime, on one thread and with its
// optimizations off, so that the results are the same on every run. Quantized values go in and
// come out as their codes, but the arithmetic between them is float.
class FloatEngine {
 public:
  // Gives the graph's outputs.
  static Result<FloatEngine> create(const Graph& graph);
  // Gives any of its values.
  static Result<FloatEngine> create(const Graph& graph, const ValueIds& outputs);

  // One tensor for each input port. Several threads may call this at once.
  Result<std::vector<Tensor>> run(std::span<const Tensor> inputs) const;

 private:
  struct Session;
  std::shared_ptr<Session> session_;
};

}  // namespace lowerdeck
