#pragma once

#include "core/kernels/products.h"

namespace lowerdeck::kernels::reference {

// [rows, depth] times the transpose of [channels, depth]: a dense layer, or one matrix of a batch.
// `product` has one multiplier for each channel.
void multiplyMatrices(Codes input, Codes weights, int32_t weightZeroPoint,
                      const IntegerProduct& product, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
