#pragma once

#include "core/quant/scheme.h"
#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// The scales, and unless they are symmetric the offsets, that code a layer's weights with the least
// squared error. `axis` has the output channels. Where the scheme's block does not divide the input
// channels, each output channel is one block.
QuantParams packedCodesFor(const Tensor& weights, int64_t axis, const LayerScheme& scheme);

// See Packing::hasShortScales.
QuantParams withShortScales(QuantParams quant);

}  // namespace lowerdeck
