#pragma once

#include <cmath>
#include <random>

#include "core/graph/graph.h"
#include "core/ops/nn/activation.h"

namespace lowerdeck {

// Seeded choices of sizes, codings and values, which favour the hard cases.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  bool oneIn(int64_t count) { return between(1, count) == 1; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  ElementType codeType() {
    using enum ElementType;
    return among({Int8, Int8, Int16, UInt8});
  }
  Activation activation() { return static_cast<Activation>(between(0, 3)); }
  // Around the sizes of vectors, panels and blocks.
  int64_t channels() {
    return oneIn(2) ? between(1, 20) : among<int64_t>({16, 24, 32, 33, 47, 48, 49, 64, 65, 100});
  }
  Shape shape(int64_t rank) {
    Shape sizes(rank);
    for (int64_t& size : sizes) size = between(1, 5);
    sizes[between(0, rank - 1)] = channels();
    return sizes;
  }

  // Near `usual`. Powers of two make ties, where the roundings differ.
  float scale(double usual) {
    const double exponent = std::log2(usual) + static_cast<double>(between(-100, 100)) / 100;
    return static_cast<float>(std::exp2(makesTies_ ? std::round(exponent) : exponent));
  }
  // Now and then far too small, so that rescaling shifts left and wraps.
  float outputScale(double usual) {
    return scale(oneIn(6) ? usual / static_cast<double>(1 << between(1, 12)) : usual);
  }

  int64_t zeroPoint(ElementType type) {
    const auto [low, high] = rangeOf(type);
    return type == ElementType::Int16 ? 0
                                      : among({low, high, between(low, high), (low + high) / 2});
  }
  TensorType coded(ElementType type, const Shape& shape, float step) {
    return {type, shape, QuantParams{{step}, {zeroPoint(type)}}};
  }

  // Any values, or in a worst case only the ends of the range.
  Tensor integers(ElementType type, const Shape& shape, IntegerRange range) {
    const int64_t end = among({range.min, range.max});
    Ints values(elementCount(shape));
    for (int64_t& value : values) {
      value = !saturates_  ? between(range.min, range.max)
              : mixesEnds_ ? among({range.min, range.max})
                           : end;
    }
    return cast(Tensor::of(shape, values), type);
  }
  Tensor values(const TensorType& type) {
    if (type.element != ElementType::Float32) {
      return integers(type.element, type.shape, rangeOf(type.element));
    }
    std::vector<float> reals(elementCount(type.shape));
    for (float& real : reals) {
      real = static_cast<float>(between(-3000, 3000)) / (makesTies_ ? 1024.0F : 999.0F);
    }
    return Tensor::of(type.shape, reals);
  }

 private:
  std::mt19937_64 engine_;
  bool makesTies_ = oneIn(3);
  bool saturates_ = oneIn(4);
  bool mixesEnds_ = oneIn(2);
};

}  // namespace lowerdeck
