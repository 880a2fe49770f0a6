#pragma once

#include "core/samples/pictures/picture.h"
#include "core/tensor/tensor.h"

namespace lowerdeck {

// Levels in dB, [frequency, time]. If the shape has more than one long axis, the numbers are taken
// to be a spectrum already.
Tensor spectrogramOf(const std::vector<float>& numbers, const Shape& shape);

// The lowest frequency is at the bottom. `loudest` is white, and 70 dB less is black.
Picture pictureOfLevels(const Tensor& levels, float loudest);

}  // namespace lowerdeck
