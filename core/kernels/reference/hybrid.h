#pragma once

#include "core/kernels/reference/convolution.h"

namespace lowerdeck::kernels::reference {

// A dynamic-range layer takes and gives floats. It rounds each image, or each row of a dense
// layer, to int8 with a scale of its own, and multiplies codes.
struct HybridProduct {
  bool asymmetric = false;          // The input's codes get a zero point too.
  bool scalesInTurn = false;        // (sum * weight scale) * input scale, and not by their product.
  std::vector<float> weightScales;  // One for each output channel.
  FloatProduct floats;
};

// The codes that one image is rounded to, minus their zero point.
struct DynamicCoding {
  float scale = 1;
  float stepsPerUnit = 0;
  float lowest = 0;
  float highest = 0;
};
// `range` is that of the image's numbers and 0.
DynamicCoding dynamicCodingOf(Bounds range, bool asymmetric);

void convolveHybrid(const Convolution& convolution, Floats input, Centered filters,
                    const HybridProduct& product, std::span<float> output);

// The numbers that the rows stand for once each is rounded to int8, with a zero point.
std::vector<float> roundedRows(Floats input, int64_t width);

}  // namespace lowerdeck::kernels::reference
