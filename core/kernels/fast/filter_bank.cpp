#include "core/kernels/fast/filter_bank.h"

#include <bit>
#include <cstring>

namespace lowerdeck::kernels::fast {
namespace {

struct WeightSums {
  int64_t plain = 0;
  int64_t absolute = 0;

  void add(reference::Centered weights) {
    constexpr size_t kFitting = 1 << 15;  // So many fit 32 bits, which are faster than 64.
    for (size_t first = 0; first < weights.size(); first += kFitting) {
      int32_t ownPlain = 0;
      int32_t ownAbsolute = 0;
      for (const int16_t weight :
           weights.subspan(first, std::min(kFitting, weights.size() - first))) {
        ownPlain += weight;
        ownAbsolute += std::abs(weight);
      }
      plain += ownPlain;
      absolute += ownAbsolute;
    }
  }
};

template <class Factor>
void packCodes(reference::Centered weights, std::byte* packed, WeightSums& sums) {
  for (size_t i = 0; i < weights.size(); ++i) {
    const auto factor = static_cast<Factor>(weights[i]);
    std::memcpy(packed + i * sizeof factor, &factor, sizeof factor);
  }
  sums.add(weights);
}

}  // namespace

FilterBank::FilterBank(const reference::Convolution& convolution, int64_t weightCount) {
  const int64_t channels = convolution.geometry.output.channels;
  const bool channelsLast = convolution.kind == reference::FilterKind::Depthwise;
  depth_ = weightCount / channels / convolution.geometry.taps();
  channelStride_ = channelsLast ? 1 : weightCount / channels;
  tapStride_ = channelsLast ? channels : depth_;
}

FilterBank::FilterBank(const reference::Convolution& convolution, Coding input,
                       reference::Centered filters, const IntegerProduct& product,
                       const ProductLoops& loops)
    : FilterBank(convolution, std::ssize(filters)) {
  const bool quads = loops.hasQuads && input.type == ElementType::Int8 && fitInt8(filters);
  factors_ = quads ? Factors::Quads : Factors::Pairs;
  input_ = input;
  codes_ = filters;
  outputType_ = input.type;
  integers_ = &product;
}

FilterBank::FilterBank(const reference::Convolution& convolution, reference::Centered filters)
    : FilterBank(convolution, std::ssize(filters)) {
  factors_ = Factors::Pairs;
  input_ = {.type = ElementType::Int16};
  outputType_ = ElementType::Int32;
  codes_ = filters;
}

FilterBank::FilterBank(const reference::Convolution& convolution, reference::Floats filters,
                       const FloatProduct& product)
    : FilterBank(convolution, std::ssize(filters)) {
  reals_ = filters;
  floats_ = product;
}

LaneScaling FilterBank::pack(int64_t channel, std::span<const TapPlace> taps,
                             std::span<int32_t> units) const {
  std::ranges::fill(units, 0);
  WeightSums sums;
  for (const auto [tap, position] : taps) {
    const int64_t first = channel * channelStride_ + tap * tapStride_;
    std::byte* packed = std::as_writable_bytes(units).data() + position * bytesPerFactor(factors_);
    if (factors_ == Factors::Floats) {
      std::memcpy(packed, &reals_[first], depth_ * sizeof(float));
    } else if (factors_ == Factors::Quads) {
      packCodes<int8_t>(codes_.subspan(first, depth_), packed, sums);
    } else {
      packCodes<int16_t>(codes_.subspan(first, depth_), packed, sums);
    }
  }
  if (!integers_) {
    return {.bias = floats_.bias.empty() ? 0 : std::bit_cast<int32_t>(floats_.bias[channel])};
  }
  const int64_t bias = integers_->bias.empty() ? 0 : integers_->bias[channel];
  if (hasWideSums()) return {integers_->multipliers[channel], bias};
  // Quads are not centered, and what that adds to each sum comes off the bias.
  const int64_t excess = factors_ == Factors::Quads ? (input_.zeroPoint + 128) * sums.plain : 0;
  return {integers_->multipliers[channel], bias - excess,
          std::abs(bias) + reachOf(input_) * sums.absolute};
}

Finishing FilterBank::finishingOf(std::span<const LaneScaling> scalings, int64_t lanes) const {
  if (integers_) {
    const OutputStage& stage = integers_->stage;
    return {rescalingOf(scalings, lanes, rescaleRuleOf(stage, integers_->accumulatorBits)),
            encodingOf(stage)};
  }
  Finishing finishing{{.stride = lanes}, {.type = outputType_}, floats_.bounds};
  finishing.rescaling.tables.resize(scalings.size());
  std::ranges::transform(scalings, finishing.rescaling.tables.begin(),
                         [](const LaneScaling& lane) { return static_cast<int32_t>(lane.bias); });
  return finishing;
}

bool fitInt8(reference::Centered weights) {
  int16_t lowest = 0;
  int16_t highest = 0;
  for (const int16_t weight : weights) {
    lowest = std::min(lowest, weight);
    highest = std::max(highest, weight);
  }
  return lowest >= -128 && highest <= 127;
}

int64_t largestNormOf(reference::Centered filters, int64_t channels) {
  const int64_t size = std::ssize(filters) / channels;
  int64_t largest = 0;
  for (int64_t c = 0; c < channels; ++c) {
    WeightSums sums;
    sums.add(filters.subspan(c * size, size));
    largest = std::max(largest, sums.absolute);
  }
  return largest;
}

}  // namespace lowerdeck::kernels::fast
