#include "core/kernels/reference/activations.h"
#include "core/tflite/ops/operators.h"
#include "tests/core/run/fast/twins.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

TensorType randomImage(Dice& dice, ElementType type) {
  const Shape shape{dice.between(1, 2), dice.between(1, 12), dice.between(1, 12), dice.channels()};
  return dice.coded(type, shape, dice.scale(0.02));
}

// The whole shape, its last axes, one element, or any axes.
Shape randomPartOf(Dice& dice, Shape shape) {
  const int64_t kind = dice.between(0, 4);
  if (kind == 1) shape.erase(shape.begin(), shape.begin() + dice.between(1, 3));
  for (int64_t& size : shape) {
    if (kind == 2 || (kind == 3 && dice.oneIn(2))) size = 1;
  }
  return shape;
}

TEST(FastKernels, AddSubtractMultiplyAndPrelu) {
  expectFastEqualsReference(500, [](Dice& dice) {
    const Builtin builtin = dice.among({Builtin::ADD, Builtin::SUB, Builtin::MUL, Builtin::PRELU});
    TensorType a = randomImage(dice, dice.codeType());
    const Shape part = randomPartOf(dice, a.shape);
    TensorType b = dice.coded(a.element, part, dice.scale(dice.among({0.02, 0.02, 0.5, 1e-5})));
    if (dice.oneIn(6)) a.shape = randomPartOf(dice, a.shape);
    if (dice.oneIn(2)) std::swap(a, b);
    const double first = a.quant->scale();
    const double second = b.quant->scale();
    const auto largest = static_cast<double>(rangeOf(a.element).max);
    const double usual = builtin == Builtin::MUL     ? first * second * largest
                         : builtin == Builtin::PRELU ? first
                                                     : first + second;
    const Activation activation = builtin == Builtin::PRELU ? Activation::None : dice.activation();
    return RandomNode{
        tfl::Binary{builtin, activation},
        {fedOperand(a), dice.oneIn(2) ? fedOperand(b) : fixedOperand(dice.values(b), b.quant)},
        dice.coded(a.element, {}, dice.outputScale(usual))};
  });
}

// From this size on, most sums take a linear form.
TEST(FastKernels, LargeInt8Sums) {
  expectFastEqualsReference(60, [](Dice& dice) {
    const Shape shape{1, 256, 259, 1};
    const TensorType a = dice.coded(ElementType::Int8, shape, dice.scale(0.02));
    const TensorType b = dice.coded(a.element, shape, dice.scale(dice.among({0.02, 0.5, 1e-5})));
    return RandomNode{
        tfl::Binary{dice.among({Builtin::ADD, Builtin::SUB}), dice.activation()},
        {fedOperand(a), fedOperand(b)},
        dice.coded(a.element, {}, dice.outputScale(a.quant->scale() + b.quant->scale()))};
  });
}

TensorType codedAs(kernels::Coding coding) {
  return {coding.type, {}, QuantParams{{coding.scale}, {coding.zeroPoint}}};
}

TEST(FastKernels, Tables) {
  expectFastEqualsReference(40, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    if (dice.oneIn(2)) {
      return RandomNode{tfl::Unary{Builtin::LOGISTIC},
                        {fedOperand(input)},
                        codedAs(kernels::reference::probabilityCodingOf(input.element))};
    }
    return RandomNode{
        tfl::LeakyRelu{0.3F}, {fedOperand(input)}, dice.coded(input.element, {}, dice.scale(0.02))};
  });
}

TEST(FastKernels, TablesForAConstantOperand) {
  expectFastEqualsReference(20, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    RandomNode node{tfl::Binary{dice.among({Builtin::MAXIMUM, Builtin::MINIMUM})},
                    {fedOperand(input), fixedOperand(dice.values({input.element}), input.quant)},
                    input};
    if (dice.oneIn(2)) std::swap(node.operands[0], node.operands[1]);
    return node;
  });
}

TEST(FastKernels, Softmax) {
  expectFastEqualsReference(40, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    const bool widens = input.element == ElementType::Int8 && dice.oneIn(3);
    return RandomNode{tfl::Softmax{},
                      {fedOperand(input)},
                      codedAs(widens ? kernels::Coding{0x1p-16F, -32768, ElementType::Int16}
                                     : kernels::reference::probabilityCodingOf(input.element))};
  });
}

TEST(FastKernels, QuantizeAndDequantize) {
  expectFastEqualsReference(200, [](Dice& dice) {
    const TensorType codes = randomImage(dice, dice.codeType());
    const TensorType reals{ElementType::Float32, codes.shape};
    if (dice.oneIn(4)) return RandomNode{tfl::Dequantize{}, {fedOperand(codes)}, reals};
    const ElementType type = dice.codeType();
    TensorType output = dice.coded(type, {}, dice.outputScale(dice.among({0.02, 5.0, 1e-4})));
    output.quant->zeroPoints = {dice.between(rangeOf(type).min, rangeOf(type).max)};
    return RandomNode{tfl::Quantize{}, {fedOperand(dice.oneIn(2) ? reals : codes)}, output};
  });
}

TEST(FastKernels, QuantizeOfUnusualFloats) {
  const float infinity = std::numeric_limits<float>::infinity();
  const std::vector inputs = {Tensor::list<float>({std::nanf(""), infinity, -infinity, 3e38F, -0.0F,
                                                   0.5F, -2.5F, 0x1.fffffep-2F, 0x1.7ffffep0F})};
  for (const ElementType type : {ElementType::Int8, ElementType::Int16}) {
    const RandomNode node{tfl::Quantize{},
                          {fedOperand({ElementType::Float32, inputs[0].shape()})},
                          codedAs({1, 3, type})};
    expectTwinsAgree(node.graph(), inputs, Rounding::Double);
  }
}

// Here the reference is the float engine.
TEST(FastKernels, FloatArithmetic) {
  expectFastEqualsReference(60, [](Dice& dice) {
    const TensorType a{ElementType::Float32, dice.shape(4)};
    const TensorType b{ElementType::Float32, randomPartOf(dice, a.shape)};
    if (dice.oneIn(4)) {
      return RandomNode{
          tfl::Unary{dice.among({Builtin::RELU, Builtin::RELU6})}, {fedOperand(a)}, a};
    }
    const tfl::Binary op{dice.among({Builtin::ADD, Builtin::SUB, Builtin::MUL}), dice.activation()};
    return RandomNode{op, {fedOperand(a), fedOperand(b)}, a};
  });
}

TEST(FastKernels, FloatReciprocalRoot) {
  std::vector<float> values = {0, -0.0F, std::numeric_limits<float>::infinity(), 3e38F};
  for (uint32_t bits = 1; bits < 0x7F800000; bits += 100003) {
    values.push_back(std::bit_cast<float>(bits));
  }
  const TensorType type{ElementType::Float32, {std::ssize(values)}};
  const RandomNode node{tfl::Unary{Builtin::RSQRT}, {fedOperand(type)}, type};
  expectTwinsAgree(node.graph(), std::vector{Tensor::of(type.shape, values)}, Rounding::Double);
}

// The slices overlap at the end, and overwrite their input.
TEST(FastKernels, FloatRowsInSlices) {
  expectFastEqualsReference(12, [](Dice& dice) {
    const TensorType type{ElementType::Float32,
                          dice.among<Shape>({{5}, {1, 3, 101, 257}, {2, 40000}, {331, 130}})};
    const Op op = dice.among<Op>(
        {tfl::Softmax{0.5F}, tfl::Unary{Builtin::LOG_SOFTMAX}, tfl::Gelu{}, tfl::Gelu{true}});
    return RandomNode{op, {fedOperand(type)}, type};
  });
}

TEST(FastKernels, ArgMax) {
  expectFastEqualsReference(40, [](Dice& dice) {
    const ElementType indices = dice.among({ElementType::Int32, ElementType::Int64});
    return RandomNode{tfl::ArgExtreme{Builtin::ARG_MAX, indices},
                      {fedOperand(randomImage(dice, dice.codeType())), intsOperand({3})},
                      {indices}};
  });
}

TEST(FastKernels, Pools) {
  expectFastEqualsReference(150, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    const tfl::Pool2D op{dice.among({Builtin::MAX_POOL_2D, Builtin::AVERAGE_POOL_2D}),
                         dice.among({tfl::Padding::Same, tfl::Padding::Valid}),
                         {dice.between(1, 3), dice.between(1, 3)},
                         {dice.between(1, input.shape[1]), dice.between(1, input.shape[2])},
                         dice.activation()};
    return RandomNode{op, {fedOperand(input)}, input};
  });
}

TEST(FastKernels, MeanAndSum) {
  expectFastEqualsReference(150, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    const Builtin builtin = dice.among({Builtin::MEAN, Builtin::SUM});
    const Ints axes = dice.among<Ints>({{1, 2}, {1, 2}, {3}, {0}, {2}, {-1, -2}, {0, 1, 2, 3}});
    const float step = dice.outputScale(builtin == Builtin::MEAN ? 0.02 : 0.5);
    return RandomNode{tfl::Reduce{builtin, dice.oneIn(2)},
                      {fedOperand(input), intsOperand(axes)},
                      dice.coded(input.element, {}, step)};
  });
}

TEST(FastKernels, Resize) {
  expectFastEqualsReference(150, [](Dice& dice) {
    const TensorType input = randomImage(dice, dice.codeType());
    const bool nearest = dice.oneIn(4);
    const int64_t centers = dice.between(0, 2);
    const tfl::Resize op{nearest ? Builtin::RESIZE_NEAREST_NEIGHBOR : Builtin::RESIZE_BILINEAR,
                         centers == 1, centers == 2};
    const Ints size = dice.oneIn(3) ? Ints{2 * input.shape[1], 2 * input.shape[2]}
                                    : Ints{dice.between(1, 25), dice.between(1, 25)};
    return RandomNode{op, {fedOperand(input), intsOperand(size)}, input};
  });
}

}  // namespace
}  // namespace lowerdeck
