#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// Whether it has nodes, and all are TFLite operators.
bool isLowered(const Graph& graph);

// Runs any state of a graph through its ONNX spelling in ONNX Runtime, on one thread and with its
// optimizations off, so that the results are the same on every run. Quantized values go in and
// come out as their codes, but the arithmetic between them is float.
class FloatEngine {
 public:
  FloatEngine() = default;
  // Gives the graph's outputs.
  static Result<FloatEngine> create(const Graph& graph);
  // Gives any of its values.
  static Result<FloatEngine> create(const Graph& graph, const ValueIds& outputs);
  // For many samples. A lowered graph runs channel-first, and a float32 one with ONNX Runtime's
  // optimizations on: several times faster, and still the same on every run, but rounded otherwise
  // than by create(). The tensors that it gives keep the engine's memory alive.
  static Result<FloatEngine> createFast(const Graph& graph, const ValueIds& outputs);

  // One tensor for each input port. Several threads may call this at once.
  Result<std::vector<Tensor>> run(std::span<const Tensor> inputs) const;

 private:
  struct Session;
  explicit FloatEngine(Session session);

  std::shared_ptr<const Session> session_;
};

}  // namespace lowerdeck
