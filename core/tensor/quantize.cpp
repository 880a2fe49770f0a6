#include "core/tensor/quantize.h"

#include <cmath>

#include "core/tensor/simd/float_loops.h"

namespace lowerdeck {
namespace {

// Calls visit(first, last, pair) for each run of elements that share a scale.
template <class Visit>
void forEachChannelRun(const Shape& shape, const QuantParams& quant, const Visit& visit) {
  const int64_t size = elementCount(shape);
  int64_t run = quant.perChannel() ? stridesOf(shape)[quant.axis] : size;
  for (size_t axis = 0; axis < quant.block.size(); ++axis) {
    if (quant.block[axis] < shape[axis]) run = stridesOf(shape)[axis] * quant.block[axis];
  }
  for (int64_t first = 0, pair = 0; first < size; first += run) {
    visit(first, first + run, quant.inBlocks() ? quant.pairAt(shape, first) : pair);
    if (++pair == std::ssize(quant.scales)) pair = 0;
  }
}

// `Real` is the type that the division is made in.
template <class Real, class Code>
Tensor quantizeAs(const Tensor& floats, ElementType to, const QuantParams& quant) {
  Tensor result = Tensor::uninitialized(to, floats.shape());
  const float* values = floats.data<float>().data();
  Code* codes = result.mutableData<Code>().data();
  // Bounds that a double holds exactly, whatever the type.
  constexpr int64_t kExact = int64_t{1} << 52;
  const IntegerRange range{std::max(quant.codesIn(to).min, -kExact),
                           std::min(quant.codesIn(to).max, kExact)};
  forEachChannelRun(floats.shape(), quant, [&](int64_t first, int64_t last, int64_t pair) {
    const Real scale = quant.scales[pair];
    const int64_t zeroPoint = quant.zeroPoints[pair];
    const float offset = quant.offsets.empty() ? 0 : quant.offsets[pair];
    const auto low = static_cast<Real>(range.min - zeroPoint);
    const auto high = static_cast<Real>(range.max - zeroPoint);
    if constexpr (std::is_same_v<Real, float>) {
      const auto blocks =
          simd::wholeBlocksOf(std::span(values + first, offset == 0 ? last - first : 0));
      if (!blocks.empty()) {
        simd::quantizeBlocks(blocks, {scale, static_cast<int32_t>(zeroPoint), low, high},
                             codes + first);
      }
      first += std::ssize(blocks);
    }
    for (int64_t i = first; i < last; ++i) {
      const Real steps =
          std::isnan(values[i]) ? 0 : std::clamp((values[i] - offset) / scale, low, high);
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
  Tensor result = Tensor::uninitialized(ElementType::Float32, tensor.shape());
  const Code* codes = tensor.data<Code>().data();
  float* values = result.mutableData<float>().data();
  forEachChannelRun(tensor.shape(), quant, [&](int64_t first, int64_t last, int64_t pair) {
    const double scale = quant.scales[pair];
    const auto zeroPoint = static_cast<double>(quant.zeroPoints[pair]);
    const double offset = quant.offsets.empty() ? 0 : quant.offsets[pair];
    // The product is then exact in a double, so a float rounds it alike, and is faster.
    if (sizeof(Code) <= 2 && std::abs(zeroPoint) < 0x1p23 && offset == 0 && scale > 0) {
      for (int64_t i = first; i < last; ++i) {
        values[i] = static_cast<float>(scale) *
                    (static_cast<float>(codes[i]) - static_cast<float>(zeroPoint));
      }
      return;
    }
    for (int64_t i = first; i < last; ++i) {
      values[i] = static_cast<float>(scale * (static_cast<double>(codes[i]) - zeroPoint) + offset);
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
