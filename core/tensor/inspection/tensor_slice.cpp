#include "core/tensor/inspection/tensor_slice.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <numeric>
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

using SliceBounds = std::vector<std::optional<int64_t>>;

// The numbers between the colons.
Result<SliceBounds> boundsIn(std::string text) {
  constexpr size_t kMostBounds = 3;
  std::erase(text, ' ');
  SliceBounds bounds;
  for (const auto word : std::views::split(text, ':')) {
    std::optional<int64_t>& bound = bounds.emplace_back();
    if (word.empty()) continue;
    const char* end = std::to_address(word.end());
    const auto [stop, error] = std::from_chars(word.data(), end, bound.emplace());
    if (error != std::errc() || stop != end || bounds.size() > kMostBounds)
      return fail("'{}' is not an index such as 3, or a range such as 2:10.", text);
  }
  return bounds;
}

// A slice may cut through blocks, so there each element becomes a block of its own.
QuantParams pairsIn(const QuantParams& quant, const Shape& shape, const TensorSlice& part) {
  QuantParams kept{.axis = quant.axis, .block = Shape(quant.block.size(), 1)};
  const Ints strides = stridesOf(shape);
  for (int64_t i = 0; i < (quant.inBlocks() ? part.elements.size() : part.ranges[quant.axis].count);
       ++i) {
    const Ints index = quant.inBlocks() ? part.indexOf(i) : Ints();
    const int64_t pair = quant.inBlocks()
                             ? quant.pairAt(shape, std::inner_product(index.begin(), index.end(),
                                                                      strides.begin(), int64_t{0}))
                             : part.ranges[quant.axis].at(i);
    kept.scales.push_back(quant.scales[pair]);
    kept.zeroPoints.push_back(quant.zeroPoints[pair]);
    if (!quant.offsets.empty()) kept.offsets.push_back(quant.offsets[pair]);
  }
  return kept;
}

}  // namespace

Result<AxisRange> parseAxisRange(std::string_view text, int64_t size) {
  SliceBounds bounds = TRY(boundsIn(std::string(text)));
  const auto fromStart = [size](int64_t index) { return index < 0 ? index + size : index; };
  if (bounds.size() == 1) {
    const int64_t index = fromStart(bounds[0].value_or(0));
    if (index >= 0 && index < size) return AxisRange{index, 1};
    return fail("There is no index {}; the last is {}.", bounds[0].value_or(0), size - 1);
  }
  bounds.resize(3);
  const int64_t start = std::clamp<int64_t>(fromStart(bounds[0].value_or(0)), 0, size);
  const int64_t end = std::clamp<int64_t>(fromStart(bounds[1].value_or(size)), 0, size);
  const int64_t step = bounds[2].value_or(1);
  if (step < 1) return fail("The step must be 1 or more.");
  if (end <= start && size > 0) return fail("'{}' holds none of the {} indices.", text, size);
  return AxisRange{start, end > start ? (end - start - 1) / step + 1 : 0, step};
}

TensorSlice TensorSlice::whole(Tensor elements, std::optional<QuantParams> quant) {
  std::vector<AxisRange> ranges;
  ranges.reserve(elements.rank());
  for (const int64_t size : elements.shape()) ranges.push_back({0, size});
  return {std::move(elements), std::move(quant), std::move(ranges)};
}

TensorSlice TensorSlice::cut(const std::vector<AxisRange>& part) const {
  CHECK(part.size() == ranges.size());
  if (part == ranges) return *this;
  Ints starts;
  Ints steps;
  Shape shape;
  for (const AxisRange& range : part) {
    starts.push_back(range.start);
    steps.push_back(range.step);
    shape.push_back(range.count);
  }
  TensorSlice kept{slice(elements, starts, steps, shape), quant, part};
  if (quant && quant->scales.size() > 1) kept.quant = pairsIn(*quant, elements.shape(), kept);
  return kept;
}

int64_t TensorSlice::downAxis() const {
  int64_t axis = 0;
  while (axis + 1 < elements.rank() && elements.shape()[axis] == 1) ++axis;
  return axis;
}

int64_t TensorSlice::rows() const {
  if (!isNumeric(elements.element())) return 0;
  return elements.rank() == 0 ? 1 : elements.shape()[downAxis()];
}

int64_t TensorSlice::columns() const { return rows() == 0 ? 0 : elements.size() / rows(); }

Ints TensorSlice::indexOf(int64_t element) const {
  Ints index(ranges.size());
  for (size_t axis = ranges.size(); axis-- > 0;) {
    index[axis] = ranges[axis].at(element % ranges[axis].count);
    element /= ranges[axis].count;
  }
  return index;
}

Tensor TensorSlice::stored(int64_t first, int64_t count) const {
  const int64_t size = sizeOf(elements.element());
  return {
      elements.element(),
      {count},
      {std::make_shared<Tensor>(elements), elements.bytes().subspan(first * size, count * size)}};
}

std::vector<float> TensorSlice::reals(int64_t first, int64_t count) const {
  std::vector<float> values = stored(first, count).toFloats();
  if (!quant) return values;
  for (int64_t i = 0; i < count; ++i)
    values[i] = quant->realOf(quant->pairAt(elements.shape(), first + i), values[i]);
  return values;
}

}  // namespace lowerdeck
