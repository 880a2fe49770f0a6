#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// How one activation is quantized. One that is float has scale 0.
struct TensorScale {
  ValueId value = ValueId::None;
  ValueId floatValue = ValueId::None;  // What it was quantized from: its key in the Calibration.
  ElementType element = ElementType::Int8;
  float scale = 0;
  int64_t zeroPoint = 0;
  float low = 0;  // What its lowest and highest codes stand for.
  float high = 0;

  bool isQuantized() const { return scale > 0; }
};

// A node that computes on quantized values, or has quantized or float16 weights.
struct QuantizedLayer {
  NodeId node = NodeId::None;
  std::string name;
  std::string title;                // Of its operator.
  std::vector<TensorScale> inputs;  // Without filters and bias.
  TensorScale output;
  Shape filterShape;  // As stored; empty unless it has constant filters.
  ElementType filterElement = ElementType::Unknown;  // Likewise.
  int64_t channels = 0;                              // 0 unless it has constant filters.
  int64_t multiplyAdds = 0;  // Of convolutions and matrix products, for one run.
  int64_t weightBytes = 0;   // Its quantized constants, bias included.
  int64_t floatWeightBytes = 0;
};

// The constant that holds a layer's filters, behind their DEQUANTIZE if they have one; or null.
const Value* storedFiltersOf(const Graph& graph, const Node& node);

// In execution order. Nodes that only move or convert values are left out.
std::vector<QuantizedLayer> quantizedLayers(const Graph& graph);

}  // namespace lowerdeck
