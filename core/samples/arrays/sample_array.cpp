#include "core/samples/arrays/sample_array.h"

#include <algorithm>
#include <optional>

#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

Shape withoutFirstAxis(const Shape& shape) { return {shape.begin() + 1, shape.end()}; }

Shape withoutUnitAxes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Each of these gives the shape that a sample has as an input, if it suits `wanted`.
using SampleMatcher = std::optional<Shape> (*)(const Shape& given, const Shape& wanted);

std::optional<Shape> matchExactly(const Shape& given, const Shape& wanted) {
  return fitsPattern(given, wanted) ? std::optional(given) : std::nullopt;
}

std::optional<Shape> matchWithoutBatch(const Shape& given, const Shape& wanted) {
  return matchExactly(paddedToRank(given, std::ssize(given) + 1), wanted);
}

std::optional<Shape> matchWithoutUnitAxes(const Shape& given, const Shape& wanted) {
  return withoutUnitAxes(given) == withoutUnitAxes(wanted) ? std::optional(wanted) : std::nullopt;
}

SampleArray arrangeSamples(StoredArray array, Shape sample, bool stacked, Permutation toPort) {
  sample.insert(sample.begin(), stacked ? array.shape[0] : 1);
  array.shape = std::move(sample);
  return {std::move(array), stacked, std::move(toPort)};
}

// The strictest reading wins, and then the source's axis order.
std::optional<SampleArray> findReading(const StoredArray& array, const InputSlot& slot) {
  for (const SampleMatcher match : {matchExactly, matchWithoutBatch, matchWithoutUnitAxes}) {
    for (const auto& [wanted, toPort] : {std::pair(slot.sourceShape, slot.permutation),
                                         std::pair(slot.type.shape, Permutation())}) {
      if (const auto one = match(array.shape, wanted)) {
        return arrangeSamples(array, *one, false, toPort);
      }
      if (array.shape.empty()) continue;
      if (const auto each = match(withoutFirstAxis(array.shape), wanted)) {
        return arrangeSamples(array, *each, true, toPort);
      }
    }
  }
  return std::nullopt;
}

std::string wayOutFor(const StoredArray& array, const InputSlot& slot) {
  if (array.shape.size() >= 3 && slot.sourceShape.size() == 4) {
    const Shape picture(array.shape.end() - 3, array.shape.end());
    const Shape wanted = withoutFirstAxis(slot.sourceShape);
    if (matchExactly(permuted(picture, {2, 0, 1}), wanted)) {
      return "The array is channel-last; save np.moveaxis(array, -1, -3) instead.";
    }
    if (matchExactly(permuted(picture, {1, 2, 0}), wanted)) {
      return "The array is channel-first; save np.moveaxis(array, -3, -1) instead.";
    }
  }
  return "Give one sample of that shape, or many stacked on a new leading axis.";
}

}  // namespace

Result<SampleArray> SampleArray::fit(const StoredArray& array, const InputSlot& slot) {
  if (!slot.type.ranked) return arrangeSamples(array, array.shape, false, {});
  std::optional<SampleArray> reading = findReading(array, slot);
  if (!reading) {
    return fail("the array is {}, but input '{}' is {}. {}", shapeText(array.shape), slot.name,
                shapeText(slot.sourceShape), wayOutFor(array, slot));
  }
  if (reading->count() == 0) return fail("the array for input '{}' has no samples.", slot.name);
  return std::move(*reading);
}

Result<Tensor> SampleArray::sample(int64_t index) const {
  const Shape shape = withoutFirstAxis(samples.shape);
  const Tensor one = TRY(samples.read(index * elementCount(shape), shape));
  return transpose(one, toPort);
}

}  // namespace lowerdeck
