#include "core/tensor/shape.h"

#include <algorithm>
#include <numeric>

namespace lowerdeck {

bool isStatic(const Shape& shape) {
  return std::ranges::all_of(shape, [](int64_t dim) { return dim >= 0; });
}

int64_t elementCount(const Shape& shape) {
  const int64_t product =
      std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
  return product == 0 || isStatic(shape) ? product : kFreeDim;
}

Result<int64_t> checkedElementCount(const Shape& shape) {
  constexpr int64_t kMaxElements = int64_t{1} << 40;
  int64_t bound = 1;  // Counts an empty axis as 1, so that no partial product can overflow either.
  for (const int64_t dim : shape) {
    if (dim < 0) return fail("the shape has the negative dimension {}.", dim);
    if (__builtin_mul_overflow(bound, std::max<int64_t>(dim, 1), &bound) || bound > kMaxElements) {
      return fail("the shape {} has more than 2^40 elements.", shapeText(shape));
    }
  }
  return elementCount(shape);
}

Ints stridesOf(const Shape& shape) {
  Ints strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1},
                      std::multiplies<>());
  return strides;
}

bool fitsPattern(const Shape& shape, const Shape& pattern) {
  const auto fits = [](int64_t size, int64_t dim) { return dim == kFreeDim || size == dim; };
  return std::ranges::equal(shape, pattern, fits);
}

std::optional<Shape> unified(const Shape& first, const Shape& second) {
  if (first.size() != second.size()) return std::nullopt;
  Shape both(first.size());
  std::ranges::transform(first, second, both.begin(), std::ranges::max);
  return fitsPattern(both, first) && fitsPattern(both, second) ? std::optional(both) : std::nullopt;
}

Shape withSize(Shape shape, int64_t axis, int64_t size) {
  shape[axis] = size;
  return shape;
}

std::string shapeText(const Shape& shape) {
  std::string text;
  for (const int64_t dim : shape) {
    if (!text.empty()) text += "×";
    text += dim < 0 ? "?" : std::to_string(dim);
  }
  return shape.empty() ? "scalar" : text;
}

Result<Shape> broadcastShapes(const Shape& a, const Shape& b) {
  const int64_t rank = std::max(std::ssize(a), std::ssize(b));
  Shape result = paddedToRank(a, rank);
  const Shape other = paddedToRank(b, rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (other[axis] == 1 || other[axis] == result[axis]) continue;
    if (result[axis] == 1 || result[axis] < 0) {
      result[axis] = other[axis];
    } else if (other[axis] >= 0) {
      return fail("The shapes {} and {} do not broadcast.", shapeText(a), shapeText(b));
    }
  }
  return result;
}

Shape paddedToRank(const Shape& shape, int64_t rank) {
  Shape padded(std::max<int64_t>(rank - std::ssize(shape), 0), 1);
  padded.insert(padded.end(), shape.begin(), shape.end());
  return padded;
}

Result<int64_t> normalizeAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) return fail("Axis {} is outside a rank of {}.", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Permutation identityPermutation(int64_t rank) {
  Permutation permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  return permutation;
}

Permutation toChannelsLast(int64_t rank) {
  Permutation permutation = identityPermutation(rank);
  if (rank > 2) std::rotate(permutation.begin() + 1, permutation.begin() + 2, permutation.end());
  return permutation;
}

Permutation toChannelsFirst(int64_t rank) { return inverseOf(toChannelsLast(rank)); }

Permutation inverseOf(const Permutation& permutation) {
  Permutation inverse(permutation.size());
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

bool isPermutation(const Ints& axes) {
  return std::ranges::is_permutation(axes, identityPermutation(std::ssize(axes)));
}

bool isIdentity(const Permutation& permutation) { return std::ranges::is_sorted(permutation); }

Ints permuted(const Ints& values, const Permutation& permutation) {
  if (permutation.empty()) return values;
  CHECK(values.size() == permutation.size());
  Ints result;
  for (const int64_t axis : permutation) result.push_back(values[axis]);
  return result;
}

Permutation composed(const Permutation& first, const Permutation& second) {
  return first.empty() ? second : permuted(first, second);
}

}  // namespace lowerdeck
