#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/base/ids.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// What a fit gives a quantized layer.
struct FittedLayer {
  std::vector<int8_t> codes;  // As they are stored. Empty if it keeps its own.
  QuantParams quant;
  std::vector<float> bias;  // Real numbers, one for each output channel.
  // Of the layer's sums on the device's inputs, against the float layer's on its own.
  double sqnrBeforeDb = 0;
  double sqnrAfterDb = 0;
};

using FittedLayers = std::map<NodeId, std::shared_ptr<const FittedLayer>>;

}  // namespace lowerdeck
