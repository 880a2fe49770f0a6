#pragma once

#include "core/kernels/fast/product_loops.h"
#include "core/kernels/reference/convolution.h"

namespace lowerdeck::kernels::fast {

// The weights of a layer and what is done with its sums, as the packers need them.
class FilterBank {
 public:
  // `filters` and `product` must outlive it.
  FilterBank(const reference::Convolution& convolution, Coding input, reference::Centered filters,
             const IntegerProduct& product, const ProductLoops& loops);
  // The input is int16, the filters may be any, and the output is their sums modulo 2^32.
  FilterBank(const reference::Convolution& convolution, reference::Centered filters);
  FilterBank(const reference::Convolution& convolution, reference::Floats filters,
             const FloatProduct& product);

  // Which weights of a filter are packed where. A tap has depth() of them.
  struct TapPlace {
    int64_t tap = 0;
    int64_t position = 0;  // Of the first, among the packed factors.
  };

  Factors factors() const { return factors_; }
  Coding input() const { return input_; }
  ElementType outputType() const { return outputType_; }
  int64_t depth() const { return depth_; }
  bool hasWideSums() const { return integers_ && integers_->accumulatorBits == 64; }

  // One channel's filter as `units`, and what becomes of its sums. For floats that is only the
  // bias, as its bits.
  LaneScaling pack(int64_t channel, std::span<const TapPlace> taps, std::span<int32_t> units) const;
  Finishing finishingOf(std::span<const LaneScaling> scalings, int64_t lanes) const;

 private:
  FilterBank(const reference::Convolution& convolution, int64_t weightCount);

  Factors factors_ = Factors::Floats;
  Coding input_{.type = ElementType::Float32};
  ElementType outputType_ = ElementType::Float32;
  int64_t depth_ = 0;
  int64_t channelStride_ = 0;
  int64_t tapStride_ = 0;
  reference::Centered codes_;
  const IntegerProduct* integers_ = nullptr;
  reference::Floats reals_;
  FloatProduct floats_;
};

bool fitInt8(reference::Centered weights);
// The largest sum of magnitudes among filters [channel][...].
int64_t largestNormOf(reference::Centered filters, int64_t channels);

}  // namespace lowerdeck::kernels::fast
