#pragma once

#include <optional>
#include <string>

#include "core/ops/onnx/onnx_op.h"

// The parameters of modern ONNX nodes, wherever the specification keeps them, with its defaults
// filled in and negative axes resolved. An error says what is not constant or not known.
namespace lowerdeck {

// Null unless the value is a real, numeric constant.
std::optional<Ints> constantInts(const Graph& graph, ValueId id);
// Null unless it is one of exactly one element.
std::optional<float> constantScalar(const Graph& graph, ValueId id);

// Clip and Relu. A missing bound is infinite.
struct ClampRange {
  float low = 0;
  float high = 0;
};
Result<ClampRange> clampRangeOf(const Graph& graph, const Node& node);

Result<Permutation> permutationOf(const Graph& graph, const Node& transpose);

// The "axis" attribute, against the rank of input 0.
Result<int64_t> axisOf(const Graph& graph, const Node& node, int64_t fallback);

// Sorted. Empty only where the node reduces nothing.
Result<Ints> reducedAxesOf(const Graph& graph, const Node& reduce);

// One entry for every axis: `shape[i]` elements, from `starts[i]`, in steps of `steps[i]`.
struct SliceRanges {
  Ints starts;
  Ints steps;
  Shape shape;
};
Result<SliceRanges> sliceRangesOf(const Graph& graph, const Node& slice);

// One entry for every axis. A negative amount crops.
struct PadAmounts {
  Ints before;
  Ints after;
  std::string mode;  // "constant", "reflect", "edge" or "wrap"
  float value = 0;
};
Result<PadAmounts> padAmountsOf(const Graph& graph, const Node& pad);

}  // namespace lowerdeck
