#pragma once

#include "core/graph/outcome.h"
#include "core/ops/onnx/window_attributes.h"

namespace lowerdeck {

// What Conv and ConvTranspose have in common, read from an ONNX node.
struct ConvolutionParts {
  Window window;  // With the explicit pads.
  AutoPad autoPad = AutoPad::NotSet;
  int64_t groups = 1;
  Shape spatialInput;
};

// Declines until the shapes that merging needs are known; otherwise it is no match.
Outcome awaitShapes(const Graph& graph, const Node& node, const OnnxOp& op);
// Fails if the node is invalid.
Result<ConvolutionParts> convolutionPartsOf(const Graph& graph, const Node& node, const OnnxOp& op);

}  // namespace lowerdeck
