#pragma once

#include "core/rewrite/rewriter.h"

// The way back from a backend's operators to ONNX's, one node at a time. Each step reads past the
// Transpose that the one before it left, so that those between channel-last layers cancel.
namespace lowerdeck {

inline constexpr PassInfo kRaisePass{"raise", "Raise", "Raise",
                                     "Turns the device's operators back into ONNX's."};

struct RaiseOptions {
  // Whether nn.* operators stay whole, for another lowering. Otherwise only ONNX's are left.
  bool keepsMerged = false;
  // With these, each integer node becomes a float one between them, as in a QDQ model. Without, its
  // values keep their codes.
  std::optional<Op> quantize;
  std::optional<Op> dequantize;
};

// Applies to every node of a backend that can be run. Nodes that convert codes only move.
Rule raisingRule(const RaiseOptions& options);

Outcome transposeAsReshape(const Graph& graph, const Node& node);
inline const Rule kTransposeAsReshape{
    {"transpose-as-reshape", "Transpose to Reshape", "Reshape for"}, transposeAsReshape};

// The whole pass. It gives inputs and outputs the source's axis order again.
Result<void> raise(Rewriter& rewriter, const RaiseOptions& options = {});

// The graph after that pass. Fails with the reason if a node was left.
Result<Graph> raised(const Graph& graph, const RaiseOptions& options = {});

}  // namespace lowerdeck
