#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/element_type.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

// real = scale * (code - zeroPoint), with one pair for the tensor, for each index of `axis`, or for
// each block.
struct QuantParams {
  std::vector<float> scales;
  Ints zeroPoints;
  int64_t axis = 0;
  // A block's size along every axis; empty unless there are blocks. They count in row-major order.
  Shape block;
  std::vector<float> offsets;  // If any, one for each block, which is added to its real numbers.
  std::optional<IntegerRange> codes;  // Where it uses fewer than its element type has.

  bool inBlocks() const { return !block.empty(); }
  bool perChannel() const { return scales.size() > 1 && !inBlocks(); }
  float scale(int64_t channel = 0) const { return scales[pairOf(channel)]; }
  int64_t zeroPoint(int64_t channel = 0) const { return zeroPoints[pairOf(channel)]; }
  // Which pair an element of a tensor of this shape has.
  int64_t pairAt(const Shape& shape, int64_t element) const;
  float realOf(int64_t pair, double code) const {
    return static_cast<float>(scales[pair] * (code - static_cast<double>(zeroPoints[pair])) +
                              (offsets.empty() ? 0 : offsets[pair]));
  }
  IntegerRange codesIn(ElementType element) const { return codes.value_or(rangeOf(element)); }
  bool operator==(const QuantParams&) const = default;

 private:
  int64_t pairOf(int64_t channel) const {
    CHECK(!inBlocks());
    return perChannel() ? channel : 0;
  }
};

struct TensorType {
  ElementType element = ElementType::Unknown;  // How it is stored: Int8 for a quantized tensor.
  Shape shape;
  std::optional<QuantParams> quant;
  bool ranked = true;  // When false nothing is known of the shape, and `shape` is empty.
  std::vector<std::string> dimNames;  // Of free dimensions, by axis. See dimName().

  static TensorType unranked(ElementType element = ElementType::Unknown) {
    return {.element = element, .ranked = false};
  }

  int64_t rank() const { return std::ssize(shape); }
  bool hasStaticShape() const { return ranked && isStatic(shape); }
  int64_t sizeOrZero() const { return hasStaticShape() ? elementCount(shape) : 0; }
  bool admits(const Shape& given) const { return !ranked || fitsPattern(given, shape); }
  // The type of the numbers that it stands for.
  ElementType realElement() const { return quant ? ElementType::Float32 : element; }
  // Empty unless the dimension is free and has a name.
  std::string dimName(int64_t axis) const {
    return dimNames.size() == shape.size() && shape[axis] == kFreeDim ? dimNames[axis] : "";
  }
  bool operator==(const TensorType& other) const {
    return element == other.element && shape == other.shape && quant == other.quant &&
           ranked == other.ranked;
  }
};

// Whether they are codes with a zero point other than 0, which uint8 ones always may have.
bool areAsymmetric(const TensorType& weights);

// "96 scales", "384 blocks of 1×16×3×3" or "scale 0.02, zero point -128"
std::string scalesText(const QuantParams& quant);

// "float32 1×3×224×224"
std::string typeText(const TensorType& type);

// The type after a transpose, with the quantization axis moved along.
TensorType permuted(const TensorType& type, const Permutation& permutation);

// `known`, with its gaps filled from `more`. Where both know something, `more` wins.
TensorType refined(const TensorType& known, const TensorType& more);

// Checks the count of scales and zero points against the shape, and that the scales are usable.
Result<void> checkQuantParams(const TensorType& type);

}  // namespace lowerdeck
