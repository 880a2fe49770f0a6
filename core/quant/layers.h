#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// How one tensor that has a single scale is quantized.
struct TensorScale {
  ValueId value = ValueId::None;
  ValueId floatValue = ValueId::None;  // What it was quantized from: its key in the Calibration.
  ElementType element = ElementType::Int8;
  float scale = 0;
  int64_t zeroPoint = 0;
  float low = 0;  // What its lowest and highest codes stand for.
  float high = 0;
};

// A node that computes on quantized values.
struct QuantizedLayer {
  NodeId node = NodeId::None;
  std::string name;
  std::string title;                // Of its operator.
  std::vector<TensorScale> inputs;  // Without filters and bias.
  TensorScale output;
  Shape filterShape;         // As stored; empty unless it has constant filters.
  int64_t channels = 0;      // 0 unless it has constant filters.
  int64_t multiplyAdds = 0;  // Of convolutions and matrix products, for one run.
  int64_t weightBytes = 0;   // Its quantized constants, bias included.
  int64_t floatWeightBytes = 0;
};

// In execution order. Nodes that only move or convert values are left out.
std::vector<QuantizedLayer> quantizedLayers(const Graph& graph);

}  // namespace lowerdeck
