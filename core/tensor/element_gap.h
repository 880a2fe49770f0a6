#pragma once

#include <cmath>
#include <limits>

#include "core/tensor/tensor.h"

// Comparing tensors element by element.
namespace lowerdeck {

// Whatever the shapes and element types.
inline bool sameBytes(const Tensor& first, const Tensor& second) {
  return SharedBytes{{}, first.bytes()}.text() == SharedBytes{{}, second.bytes()}.text();
}

// |first - second|, where NaN equals NaN and is infinitely far from any number.
inline double gapBetween(double first, double second) {
  if (first == second || (std::isnan(first) && std::isnan(second))) return 0;
  const double gap = std::abs(first - second);
  return std::isnan(gap) ? std::numeric_limits<double>::infinity() : gap;
}

// Where an element is, given its place in row-major order.
inline Ints indexOfElement(int64_t element, const Shape& shape) {
  Ints index = stridesOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    index[axis] = element / index[axis] % shape[axis];
  return index;
}

}  // namespace lowerdeck
