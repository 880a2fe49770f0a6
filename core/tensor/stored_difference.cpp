#include "core/tensor/stored_difference.h"

#include <cmath>

#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/simd/float_loops.h"

namespace lowerdeck {
namespace {

// Nothing for other kinds of storage, and where a value is not finite.
std::optional<Difference> vectorDifference(std::span<const float> blocks, float low, float high,
                                           const Tensor& stored, const TensorType& type) {
  if (type.quant && (type.quant->perChannel() || type.quant->inBlocks())) return std::nullopt;
  const QuantParams quant = type.quant.value_or(QuantParams{{1}, {0}});
  const simd::Mapping mapping{quant.scale(), static_cast<int32_t>(quant.zeroPoint()), low, high};
  std::optional<Difference> found;
  if (stored.element() == ElementType::Float32) {
    found = simd::differenceOfBlocks(blocks, mapping, stored.data<float>().data());
  } else if (stored.element() == ElementType::Int8) {
    found = simd::differenceOfBlocks(blocks, mapping, stored.data<int8_t>().data());
  } else if (stored.element() == ElementType::Int16) {
    found = simd::differenceOfBlocks(blocks, mapping, stored.data<int16_t>().data());
  }
  return found && std::isfinite(found->noise) ? found : std::nullopt;
}

Difference plainDifference(std::span<const float> reference, float low, float high,
                           const Tensor& stored, const TensorType& type) {
  std::vector<float> held(reference.begin(), reference.end());
  for (float& value : held) value = std::clamp(value, low, high);
  return difference(held, realValues(stored, type).data<float>());
}

}  // namespace

Difference storedDifference(const Tensor& reference, float low, float high, const Tensor& stored,
                            const TensorType& type) {
  CHECK(reference.size() == stored.size());
  const std::span<const float> values = reference.data<float>();
  const std::span<const float> blocks = simd::wholeBlocksOf(values);
  std::optional<Difference> found = vectorDifference(blocks, low, high, stored, type);
  if (!found) return plainDifference(values, low, high, stored, type);
  if (const std::span<const float> rest = values.subspan(blocks.size()); !rest.empty()) {
    const Tensor last =
        sliceAxis(stored.reshaped({stored.size()}), 0, std::ssize(blocks), std::ssize(rest));
    found->merge(plainDifference(rest, low, high, last, type));
  }
  return *found;
}

}  // namespace lowerdeck
