#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/quant/scheme.h"
#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

// From real ranges to scales and zero points.
namespace lowerdeck {

// Spreads all the type's codes over the range, extended to hold 0, which gets a code of its own.
QuantParams asymmetricCodes(RealRange range, ElementType element);
// Zero point 0, and without the lowest code: -127 to 127 for int8.
QuantParams symmetricCodes(RealRange range, ElementType element);
// As the kernels want them: int8 is asymmetric and int16 symmetric.
QuantParams activationCodes(RealRange range, ElementType element);

// What the type's lowest and highest codes stand for, under one scale.
RealRange codedRangeOf(const QuantParams& quant, ElementType element);

// The extremes at each index of `axis` of a float32 tensor that has elements.
std::vector<RealRange> channelRanges(const Tensor& floats, int64_t axis);
RealRange joinedRange(std::span<const RealRange> ranges);

struct FilterFormat {
  ElementType element = ElementType::Int8;
  WeightScales scales = WeightScales::PerChannel;
  WeightSymmetry symmetry = WeightSymmetry::Symmetric;
  int64_t axis = 0;

  // What the weights alone would need.
  QuantParams codesFor(RealRange range) const;
};

// The integer activations around a layer.
struct LayerScales {
  float input = 1;
  float output = 1;
  ElementType bias = ElementType::Int32;
};

struct FilterScales {
  QuantParams weights;
  std::optional<QuantParams> bias;  // Input scale times weight scale.
  Ints dead;                        // Channels whose weights are all zero.
  Ints widened;  // Channels for whose bias or multiplier the weights' own scale was too fine.
};

// `ranges` has each channel's weights, and `bias` may be empty. Without `layer` the activations and
// the bias are float.
FilterScales filterScalesOf(std::span<const RealRange> ranges, std::span<const float> bias,
                            const FilterFormat& format, const std::optional<LayerScales>& layer);

}  // namespace lowerdeck
