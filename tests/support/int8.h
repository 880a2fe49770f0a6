#pragma once

#include "core/quant/calibration.h"
#include "core/quant/scheme_request.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {

// Calibrates a graph that has one input, on samples given as their elements.
Result<Calibration> calibrateOn(const Graph& graph, const std::vector<std::vector<float>>& samples,
                                int threads = 1);

struct Int8Conversion {
  Timeline timeline;
  Graph floatGraph;  // Lowered.
  SchemeRequest request;
  std::vector<std::string> notes;

  const Graph& graph() const { return timeline.result(); }
  // The reason of the step that quantized the node.
  std::string reasonFor(const std::string& node) const;
};

// Converts a model in the syntax of liftOnnxText() to int8.
Int8Conversion convertToInt8(const std::string& text,
                             const std::vector<std::vector<float>>& samples,
                             IoType ioType = IoType::Float);
// Likewise, in any scheme.
Int8Conversion convertToScheme(const std::string& text,
                               const std::vector<std::vector<float>>& samples,
                               const SchemeRequest& wish, IoType ioType = IoType::Float);

// The first output on the device engine, for one float input.
std::vector<float> runOnDevice(const Graph& graph, const std::vector<float>& input);

}  // namespace lowerdeck::test
