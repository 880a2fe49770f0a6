#include "core/quant/packed_weights.h"

#include <gmock/gmock.h>

#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

using testing::FloatNear;
using testing::Pointwise;

LayerScheme packedScheme(WeightSymmetry symmetry, Packing packing) {
  return {.weights = WeightType::Int4,
          .activations = ActivationType::Float,
          .symmetry = symmetry,
          .packing = packing};
}

TEST(PackedWeights, AnOffsetReachesWeightsThatLieFarFromZero) {
  const Tensor weights = Tensor::of<float>({1, 4}, {10, 10.5F, 11, 11.5F});

  const QuantParams quant =
      packedCodesFor(weights, 0, packedScheme(WeightSymmetry::Asymmetric, {2}));

  EXPECT_THAT(quant.scales, Pointwise(FloatNear(1e-5F), {0.5F}));
  EXPECT_THAT(quant.offsets, Pointwise(FloatNear(1e-5F), {11.0F}));
  EXPECT_EQ(quantize(weights, ElementType::Int4, quant).toInts(), (Ints{-2, -1, 0, 1}));
}

TEST(PackedWeights, SymmetricCodesUseTheLowestOneToo) {
  const Tensor weights = Tensor::of<float>({2, 2}, {-8, 3, -16, 6});

  const QuantParams quant =
      packedCodesFor(weights, 0, packedScheme(WeightSymmetry::Symmetric, {4}));

  EXPECT_THAT(quant.scales, Pointwise(FloatNear(1e-5F), {1.0F, 2.0F}));
  EXPECT_FALSE(quant.inBlocks());
}

TEST(PackedWeights, BlocksCutOnlyInputChannelsThatTheyDivide) {
  const LayerScheme scheme = packedScheme(WeightSymmetry::Asymmetric, {4, 16});
  const auto blockFor = [&](const Shape& shape, int64_t axis) {
    return packedCodesFor(Tensor(ElementType::Float32, shape), axis, scheme).block;
  };

  EXPECT_EQ(blockFor({4, 3, 3, 32}, 0), (Shape{1, 3, 3, 16}));
  EXPECT_EQ(blockFor({4, 3, 3, 24}, 0), (Shape{1, 3, 3, 24}));
  EXPECT_EQ(blockFor({1, 3, 3, 32}, 3), (Shape{1, 3, 3, 1}));
}

}  // namespace
}  // namespace lowerdeck
