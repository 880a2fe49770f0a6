#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "core/kernels/fast/instruction_sets.h"
#include "core/kernels/fast/kernel.h"
#include "core/kernels/storage.h"
#include "tests/support/dice.h"

// Compares fast kernels with the plain ones without a graph, so that these tests build for any
// processor. Those of tests/core/run/fast reach the same kernels through the engine.
namespace lowerdeck::kernels {

// Memory with the slack that fast kernels may use, and no more. It starts out as rubbish.
class Slacked {
 public:
  explicit Slacked(int64_t bytes) : memory_(fast::withSlack(bytes) / fast::kAlignment) {
    std::memset(data(), 0x7F, memory_.size() * sizeof(Line));
  }
  std::byte* data() { return memory_[0].bytes; }

 private:
  struct alignas(fast::kAlignment) Line {
    std::byte bytes[fast::kAlignment];
  };
  std::vector<Line> memory_;
};

inline Tensor resultOf(const fast::Kernel& kernel, const std::vector<Tensor>& inputs,
                       const Tensor& like) {
  std::vector<Slacked> copies;
  std::vector<const std::byte*> pointers;
  for (const Tensor& input : inputs) {
    pointers.push_back(copies.emplace_back(std::ssize(input.bytes())).data());
    std::ranges::copy(input.bytes(), copies.back().data());
  }
  Slacked output(std::ssize(like.bytes()));
  kernel.run({pointers.data(), output.data(), Slacked(kernel.scratchBytes).data()});
  Tensor result(like.element(), like.shape());
  std::copy_n(output.data(), like.bytes().size(), result.mutableBytes().data());
  return result;
}

// The best set comes last, and stays in use.
inline void forEachInstructionSet(const std::function<void()>& check) {
  const std::vector<std::string>& sets = fast::instructionSets();
  for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
    fast::useInstructionSet(*set);
    SCOPED_TRACE(*set);
    check();
  }
}

// Bit for bit, except that any NaN is as good as another.
inline void expectTwin(const std::function<fast::Kernel()>& make, const std::vector<Tensor>& inputs,
                       const Tensor& expected) {
  const auto bitsOf = [](const Tensor& tensor) {
    if (tensor.element() != ElementType::Float32) return widened(tensor);
    std::vector<int32_t> bits;
    for (const float value : tensor.data<float>()) {
      bits.push_back(std::isnan(value) ? -1 : std::bit_cast<int32_t>(value));
    }
    return bits;
  };
  forEachInstructionSet([&] {
    const fast::Kernel kernel = make();
    ASSERT_TRUE(kernel);
    EXPECT_EQ(bitsOf(resultOf(kernel, inputs, expected)), bitsOf(expected));
  });
}

inline void forSeeds(uint32_t count, const std::function<void(Dice&)>& check) {
  for (uint32_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    check(dice);
  }
}

inline Shape shapeOf(const ImageSize& image) {
  return {image.batch, image.height, image.width, image.channels};
}

inline Coding randomCoding(Dice& dice, ElementType type, float scale) {
  return {scale, static_cast<int32_t>(dice.zeroPoint(type)), type};
}

inline OutputStage randomStage(Dice& dice, ElementType type, double usualScale) {
  return {randomCoding(dice, type, dice.outputScale(usualScale)),
          dice.among({Rounding::Double, Rounding::Single}),
          dice.oneIn(3) ? Bounds{.low = 0} : Bounds{}};
}

// What plain(output) writes.
inline Tensor plainCodes(ElementType type, const Shape& shape,
                         const std::function<void(MutableCodes)>& plain) {
  std::vector<int32_t> codes(elementCount(shape));
  plain(codes);
  return narrowed(codes, type, shape);
}

}  // namespace lowerdeck::kernels
