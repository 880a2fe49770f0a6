#pragma once

#include <functional>

#include "core/kernels/geometry.h"
#include "core/kernels/products.h"

namespace lowerdeck::kernels::reference {

enum class FilterKind {
  Grouped,     // Filters are [O, H, W, I / groups]; their size gives the number of groups.
  Depthwise,   // Filters are [1, H, W, O]. Output channel c reads input channel c / (O / I).
  Transposed,  // Filters are [O, H, W, I]. The window slides over the output, and adds into it.
};

// Taps outside the image add nothing. The callers have checked all sizes.
struct Convolution {
  FilterKind kind = FilterKind::Grouped;
  Geometry geometry;
  bool wideFilters = false;  // The filters are int16 codes. Otherwise they are within ±255.
};

// [rows, depth] times the transpose of [channels, depth]: a dense layer, or one matrix of a batch.
Convolution matrixProduct(int64_t rows, int64_t depth, int64_t channels);

// Codes minus their zero point, so that 0 stands for the real number 0.
using Centered = std::span<const int16_t>;
using Floats = std::span<const float>;

// Takes the sums of one position, and the index of its first channel in the output.
template <class Sum>
using SumSink = std::function<void(int64_t first, std::span<const Sum> sums)>;

void sumProducts(const Convolution& convolution, Centered input, Centered filters,
                 const SumSink<int64_t>& sink, ProductObserver* observer = nullptr);

void convolve(const Convolution& convolution, Centered input, Centered filters,
              const IntegerProduct& product, MutableCodes output,
              ProductObserver* observer = nullptr);
void convolve(const Convolution& convolution, Floats input, Floats filters,
              const FloatProduct& product, std::span<float> output);

}  // namespace lowerdeck::kernels::reference
