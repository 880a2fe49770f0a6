#pragma once

#include "core/kernels/geometry.h"
#include "core/kernels/products.h"

// Taps outside the image add nothing. The callers have checked all sizes.
namespace lowerdeck::kernels::reference {

using Floats = std::span<const float>;

// Filters are [O, H, W, I / groups]; their size gives the number of groups.
void convolve(const Geometry& geometry, Codes input, Codes filters, const IntegerProduct& product,
              MutableCodes output);
void convolve(const Geometry& geometry, Floats input, Floats filters, const FloatProduct& product,
              std::span<float> output);

// Filters are [1, H, W, O]. Output channel c reads input channel c / (O / I).
void convolveDepthwise(const Geometry& geometry, Codes input, Codes filters,
                       const IntegerProduct& product, MutableCodes output);
void convolveDepthwise(const Geometry& geometry, Floats input, Floats filters,
                       const FloatProduct& product, std::span<float> output);

// Filters are [O, H, W, I]. Here the window slides over the output: each input pixel adds into it.
void convolveTransposed(const Geometry& geometry, Codes input, Codes filters,
                        const IntegerProduct& product, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
