#include "core/tensor/quantize.h"

#include <cmath>

#include "core/tensor/simd/float_loops.h"

namespace lowerdeck {
namespace {

// Calls visit(first, last, channel) for each run of elements that share a scale.
template <class Visit>
void forEachChannelRun(const Shape& shape, const QuantParams& quant, const Visit& visit) {
  const int64_t size = elementCount(shape);
  const int64_t run = quant.perChannel() ? stridesOf(shape)[quant.axis] : size;
  for (int64_t first = 0, channel = 0; first < size; first += run) {
    visit(first, first + run, channel);
    if (++channel == std::ssize(quant.scales)) channel = 0;
  }
}

// `Real` is the type that the division is made in.
template <class Real, class Code>
Tensor quantizeAs(const Tensor& floats, ElementType to, const QuantParams& quant) {
  Tensor result(to, floats.shape());
  const float* values = floats.data<float>().data();
  Code* codes = result.mutableData<Code>().data();
  // Bounds that a double holds exactly, whatever the type.
  constexpr int64_t kExact = int64_t{1} << 52;
  const IntegerRange range{std::max(rangeOf(to).min, -kExact), std::min(rangeOf(to).max, kExact)};
  forEachChannelRun(floats.shape(), quant, [&](int64_t first, int64_t last, int64_t channel) {
    const Real scale = quant.scale(channel);
    const int64_t zeroPoint = quant.zeroPoint(channel);
    const auto low = static_cast<Real>(range.min - zeroPoint);
    const auto high = static_cast<Real>(range.max - zeroPoint);
    if constexpr (std::is_same_v<Real, float>) {
      const auto blocks = simd::wholeBlocksOf(std::span(values + first, values + last));
      if (!blocks.empty()) {
        simd::quantizeBlocks(blocks, {scale, static_cast<int32_t>(zeroPoint), low, high},
                             codes + first);
      }
      first += std::ssize(blocks);
    }
    for (int64_t i = first; i < last; ++i) {
      const Real steps = std::isnan(values[i]) ? 0 : std::clamp(values[i] / scale, low, high);
      // Rounds half away from zero without a library call: the fraction is exact.
      const auto whole = static_cast<int64_t>(steps);
      const Real fraction = steps - static_cast<Real>(whole);
      codes[i] = static_cast<Code>(zeroPoint + whole + (fraction >= 0.5) - (fraction <= -0.5));
    }
  });
  return result;
}

template <class Code>
Tensor dequantizeFrom(const Tensor& tensor, const QuantParams& quant) {
  Tensor result(ElementType::Float32, tensor.shape());
  const Code* codes = tensor.data<Code>().data();
  float* values = result.mutableData<float>().data();
  forEachChannelRun(tensor.shape(), quant, [&](int64_t first, int64_t last, int64_t channel) {
    const double scale = quant.scale(channel);
    const auto zeroPoint = static_cast<double>(quant.zeroPoint(channel));
    for (int64_t i = first; i < last; ++i) {
      values[i] = static_cast<float>(scale * (static_cast<double>(codes[i]) - zeroPoint));
    }
  });
  return result;
}

}  // namespace

Tensor quantize(const Tensor& floats, ElementType to, const QuantParams& quant) {
  switch (sizeOf(to)) {
    case 1:
      return quantizeAs<float, int8_t>(floats, to, quant);
    case 2:
      return quantizeAs<float, int16_t>(floats, to, quant);
    case 4:
      return quantizeAs<double, int32_t>(floats, to, quant);
    default:
      return quantizeAs<double, int64_t>(floats, to, quant);
  }
}

Tensor dequantize(const Tensor& codes, const QuantParams& quant) {
  if (codes.element() == ElementType::Int8) return dequantizeFrom<int8_t>(codes, quant);
  if (codes.element() == ElementType::Int16) return dequantizeFrom<int16_t>(codes, quant);
  return dequantizeFrom<int64_t>(cast(codes, ElementType::Int64), quant);
}

Tensor realValues(const Tensor& tensor, const TensorType& type) {
  return type.quant ? dequantize(tensor, *type.quant) : cast(tensor, ElementType::Float32);
}

}  // namespace lowerdeck
