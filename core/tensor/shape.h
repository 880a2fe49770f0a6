#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <optional>
#include "core/base/result.h"

namespace lowerdeck {

using Ints = std::vector<int64_t>;
using Shape = Ints;
inline constexpr int64_t kFreeDim = -1;

// Axis i of the result is axis permutation[i] of the input, as in ONNX's Transpose.
using Permutation = Ints;

bool isStatic(const Shape& shape);
// The shape is of a sane size. With a free dimension the count is free too, unless another is 0.
int64_t elementCount(const Shape& shape);
// For shapes that come from a file: refuses negative dimensions and absurd products.
Result<int64_t> checkedElementCount(const Shape& shape);
Ints stridesOf(const Shape& shape);  // Row-major, in elements.
// Whether they are equal, except where `pattern` has a free dimension.
bool fitsPattern(const Shape& shape, const Shape& pattern);

// All that either knows of one tensor's shape. Nothing if they contradict each other.
std::optional<Shape> unified(const Shape& first, const Shape& second);
Shape withSize(Shape shape, int64_t axis, int64_t size);

// "1×3×224×224", with "?" for a free dimension; "scalar".
std::string shapeText(const Shape& shape);

// NumPy's rule. Free dimensions are allowed.
Result<Shape> broadcastShapes(const Shape& a, const Shape& b);
// The shape with ones in front, up to `rank`.
Shape paddedToRank(const Shape& shape, int64_t rank);
// Counts a negative axis from the end.
Result<int64_t> normalizeAxis(int64_t axis, int64_t rank);

Permutation identityPermutation(int64_t rank);
Permutation toChannelsLast(int64_t rank);   // NCHW to NHWC
Permutation toChannelsFirst(int64_t rank);  // NHWC to NCHW
Permutation inverseOf(const Permutation& permutation);
bool isPermutation(const Ints& axes);
bool isIdentity(const Permutation& permutation);
// In these two, an empty permutation is the identity.
Ints permuted(const Ints& values, const Permutation& permutation);
Permutation composed(const Permutation& first, const Permutation& second);

}  // namespace lowerdeck
