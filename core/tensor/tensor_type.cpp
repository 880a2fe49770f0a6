#include "core/tensor/tensor_type.h"

#include <cmath>
#include "core/tensor/blocks.h"

namespace lowerdeck {

int64_t QuantParams::pairAt(const Shape& shape, int64_t element) const {
  int64_t pair = 0;
  int64_t pairs = 1;
  for (int64_t at = std::ssize(shape) - 1; at >= 0 && scales.size() > 1; element /= shape[at--]) {
    const int64_t size = inBlocks() ? block[at] : at == axis ? 1 : shape[at];
    pair += element % shape[at] / size * pairs;
    pairs *= shape[at] / size;
  }
  return pair;
}

std::string scalesText(const QuantParams& quant) {
  if (quant.inBlocks())
    return fmt::format("{} blocks of {}", quant.scales.size(), shapeText(quant.block));
  if (quant.perChannel()) return fmt::format("{} scales", quant.scales.size());
  return fmt::format("scale {:.6g}, zero point {}", quant.scale(), quant.zeroPoint());
}

bool areAsymmetric(const TensorType& weights) {
  return weights.quant && weights.element != ElementType::UInt8 &&
         weights.quant->zeroPoints != Ints(weights.quant->zeroPoints.size());
}

std::string typeText(const TensorType& type) {
  return nameOf(type.element) + " " + (type.ranked ? shapeText(type.shape) : "of unknown shape");
}

TensorType permuted(const TensorType& type, const Permutation& permutation) {
  TensorType result = type;
  if (permutation.empty() || !type.ranked) return result;
  result.shape = permuted(type.shape, permutation);
  if (type.quant && type.quant->perChannel()) {
    result.quant->axis = inverseOf(permutation)[type.quant->axis];
  }
  if (type.quant && type.quant->inBlocks())
    result.quant = transposedBlocks(*type.quant, type.shape, permutation);
  for (size_t axis = 0; axis < permutation.size() && type.dimNames.size() == type.shape.size();
       ++axis) {
    result.dimNames[axis] = type.dimNames[permutation[axis]];
  }
  return result;
}

TensorType refined(const TensorType& known, const TensorType& more) {
  TensorType result = known;
  if (more.quant || (!known.quant && more.element != ElementType::Unknown)) {
    result.element = more.element;
    result.quant = more.quant;
  }
  if (!more.ranked) return result;
  result.ranked = true;
  result.shape = more.shape;
  result.dimNames = more.dimNames;
  if (known.ranked && known.rank() == more.rank()) {
    for (int64_t axis = 0; axis < known.rank(); ++axis) {
      if (result.shape[axis] < 0) result.shape[axis] = known.shape[axis];
      if (known.dimName(axis).empty()) continue;
      result.dimNames.resize(known.rank());
      result.dimNames[axis] = known.dimName(axis);
    }
  }
  return result;
}

Result<void> checkQuantParams(const TensorType& type) {
  if (!type.quant) return {};
  const QuantParams& quant = *type.quant;
  if (!isInteger(type.element)) return fail("{} values cannot have scales.", nameOf(type.element));
  if (quant.scales.empty() || quant.scales.size() != quant.zeroPoints.size()) {
    return fail("{} scales but {} zero points; expected one of each for every channel.",
                quant.scales.size(), quant.zeroPoints.size());
  }
  if (quant.perChannel()) {
    if (quant.axis < 0 || quant.axis >= type.rank()) {
      return fail("the scales are along axis {}, but the rank is {}.", quant.axis, type.rank());
    }
    if (const int64_t channels = type.shape[quant.axis]; std::ssize(quant.scales) != channels) {
      return fail("{} scales for {} channels on axis {}; expected 1 or {}. Export the model again.",
                  quant.scales.size(), channels, quant.axis, channels);
    }
  }
  const IntegerRange range = rangeOf(type.element);
  for (size_t channel = 0; channel < quant.scales.size(); ++channel) {
    if (!std::isfinite(quant.scales[channel]) || quant.scales[channel] <= 0) {
      return fail("scale {} is {}; expected a positive number.", channel, quant.scales[channel]);
    }
    if (quant.zeroPoints[channel] < range.min || quant.zeroPoints[channel] > range.max) {
      return fail("zero point {} is {}, which {} cannot hold.", channel, quant.zeroPoints[channel],
                  nameOf(type.element));
    }
  }
  return {};
}

}  // namespace lowerdeck
