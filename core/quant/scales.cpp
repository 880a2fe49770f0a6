#include "core/quant/scales.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lowerdeck {
namespace {

// Any scale codes a tensor of zeros. This one leaves it room, should real inputs wake it up.
constexpr float kScaleOfZeros = 1.0F / 256;
// Keeps the product of two scales a normal float32.
constexpr double kFinestScale = 1e-15;

// The device rounds a smaller multiplier to zero.
constexpr double kSmallestMultiplier = 0x1p-31;
// A dead channel's bias is kept to this share of an output step.
constexpr double kDeadMultiplier = 0x1p-8;

float scaleFor(double span, int64_t steps) {
  if (span <= 0) return kScaleOfZeros;
  return static_cast<float>(std::max(span / static_cast<double>(steps), kFinestScale));
}

// Half of what the kernel's sum holds, 32 or 48 bits, so that the products have the other half.
double largestBiasCode(ElementType bias) { return bias == ElementType::Int64 ? 0x1p46 : 0x1p30; }

// The finest weight scale at which a channel's bias and multiplier fit.
double finestWeightScale(float bias, const LayerScales& layer) {
  return std::max(std::abs(bias) / largestBiasCode(layer.bias),
                  layer.output * kSmallestMultiplier) /
         layer.input;
}

}  // namespace

RealRange RealRange::joined(RealRange other) const {
  return {std::min(min, other.min), std::max(max, other.max)};
}

QuantParams asymmetricCodes(RealRange range, ElementType element) {
  const auto [min, max] = range.joined({0, 0});
  const IntegerRange codes = rangeOf(element);
  const float scale = scaleFor(double{max} - min, codes.max - codes.min);
  return {{scale}, {std::llround(-double{min} / scale) + codes.min}};
}

QuantParams symmetricCodes(RealRange range, ElementType element) {
  return {{scaleFor(std::max(-range.min, range.max), rangeOf(element).max)}, {0}};
}

QuantParams activationCodes(RealRange range, ElementType element) {
  return element == ElementType::Int16 ? symmetricCodes(range, element)
                                       : asymmetricCodes(range, element);
}

RealRange codedRangeOf(const QuantParams& quant, ElementType element) {
  const auto realOf = [&](int64_t code) {
    return quant.scale() * (static_cast<float>(code) - static_cast<float>(quant.zeroPoint()));
  };
  const IntegerRange codes = rangeOf(element);
  return {realOf(codes.min), realOf(codes.max)};
}

std::vector<RealRange> channelRanges(const Tensor& floats, int64_t axis) {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  std::vector<RealRange> ranges(floats.shape()[axis], {kFar, -kFar});
  const std::span<const float> values = floats.data<float>();
  const int64_t run = stridesOf(floats.shape())[axis];
  for (auto value = values.begin(); value != values.end();) {
    for (RealRange& range : ranges) {
      for (const auto end = value + run; value != end; ++value) {
        range = {std::min(range.min, *value), std::max(range.max, *value)};
      }
    }
  }
  return ranges;
}

RealRange joinedRange(std::span<const RealRange> ranges) {
  return std::accumulate(ranges.begin(), ranges.end(), ranges.front(),
                         [](RealRange all, RealRange more) { return all.joined(more); });
}

QuantParams FilterFormat::codesFor(RealRange range) const {
  return symmetry == WeightSymmetry::Symmetric || range == RealRange()
             ? symmetricCodes(range, element)
             : asymmetricCodes(range, element);
}

FilterScales filterScalesOf(std::span<const RealRange> ranges, std::span<const float> bias,
                            const FilterFormat& format, const std::optional<LayerScales>& layer) {
  FilterScales scales;
  const bool perChannel = format.scales == WeightScales::PerChannel;
  const int64_t sharing = perChannel ? 1 : std::ssize(ranges);
  scales.weights.axis = perChannel ? format.axis : 0;
  for (int64_t first = 0; first < std::ssize(ranges); first += sharing) {
    const RealRange range = joinedRange(ranges.subspan(first, sharing));
    const QuantParams own = format.codesFor(range);
    const bool allDead = range == RealRange();
    double scale = allDead && layer ? kDeadMultiplier * layer->output / layer->input : own.scale();
    for (int64_t c = first; c < first + sharing; ++c) {
      const double finest = layer ? finestWeightScale(bias.empty() ? 0 : bias[c], *layer) : 0;
      if (ranges[c] == RealRange()) scales.dead.push_back(c);
      if (!allDead && own.scale() < finest) scales.widened.push_back(c);
      scale = std::max(scale, finest);
    }
    // A wider scale still holds the range with the same zero point.
    scales.weights.scales.push_back(static_cast<float>(scale));
    scales.weights.zeroPoints.push_back(own.zeroPoint());
  }
  if (!layer) return scales;
  scales.bias = {scales.weights.scales, Ints(scales.weights.scales.size())};
  for (float& scale : scales.bias->scales) scale *= layer->input;
  return scales;
}

}  // namespace lowerdeck
