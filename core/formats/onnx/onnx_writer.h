#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// Serializes any state of a graph as an ONNX model. Other operators are written as their ONNX
// spelling, and quantized values between QuantizeLinear and DequantizeLinear.
Result<std::string> writeOnnx(const Graph& graph);

// A model for ONNX Runtime, whose large weights are handed over beside it instead of inside it.
struct RunnableOnnx {
  struct Weight {
    std::string name;
    Tensor tensor;
  };
  std::string model;
  std::vector<Weight> weights;
  std::vector<std::string> inputNames;   // One for each input port.
  std::vector<std::string> outputNames;  // One for each value asked for, all different.
};
Result<RunnableOnnx> writeRunnableOnnx(const Graph& graph, const ValueIds& outputs);

}  // namespace lowerdeck
