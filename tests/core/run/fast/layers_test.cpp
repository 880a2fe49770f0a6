#include "core/tflite/ops/batch_matmul.h"
#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/depthwise_conv_2d.h"
#include "core/tflite/ops/fully_connected.h"
#include "core/tflite/ops/transpose_conv.h"
#include "tests/core/run/fast/twins.h"

namespace lowerdeck {
namespace {

Value randomFilters(Dice& dice, ElementType data, const Shape& shape, int64_t axis) {
  using enum ElementType;
  const ElementType type = data == UInt8 ? UInt8 : dice.oneIn(4) ? Int4 : Int8;
  const bool hasZeroPoints = type == UInt8 || dice.oneIn(6);
  QuantParams quant{.axis = axis};
  for (int64_t count = type == UInt8 || dice.oneIn(4) ? 1 : shape[axis]; count > 0; --count) {
    // A dead channel's multiplier is tiny, or 0.
    const double usual = dice.oneIn(100) ? dice.among({1e-8, 1e-14}) : 1;
    quant.scales.push_back(dice.scale(usual / static_cast<double>(rangeOf(type).max)));
    quant.zeroPoints.push_back(hasZeroPoints ? dice.zeroPoint(type) : 0);
  }
  return fixedOperand(dice.values({type, shape}), quant);
}

Value randomBias(Dice& dice, ElementType data, int64_t channels) {
  using enum ElementType;
  const ElementType type = data == Int16 && !dice.oneIn(4) ? Int64 : Int32;
  const int64_t usual = data == Int16 ? 1 << 20 : 1 << 12;
  const int64_t reach = dice.oneIn(8) ? (int64_t{1} << (type == Int64 ? 40 : 31)) - 1 : usual;
  return fixedOperand(dice.integers(type, {channels}, {-reach, reach}));
}

// Data, filters and perhaps a bias, of any types that go together.
RandomNode randomLayer(Dice& dice, const Op& op, const Shape& data, const Shape& filters,
                       int64_t axis) {
  using enum ElementType;
  RandomNode node{op};
  const bool takesFloats = op.as<tfl::Conv2D>() || op.as<tfl::DepthwiseConv2D>();
  if (takesFloats && dice.oneIn(6)) {
    node.operands = {fedOperand({Float32, data}), fixedOperand(dice.values({Float32, filters})),
                     fixedOperand(dice.values({Float32, {filters[axis]}}))};
    node.output = {Float32};
  } else {
    const ElementType type = dice.codeType();
    const double step = type == Int16 ? 1e-4 : 0.02;
    node.operands = {fedOperand(dice.coded(type, data, dice.scale(step))),
                     randomFilters(dice, type, filters, axis),
                     randomBias(dice, type, filters[axis])};
    // Sums of equal signs grow with the count, and others with its root.
    const int64_t terms = elementCount(filters) / filters[axis];
    const double growth = std::pow(terms, dice.among({0.5, 0.5, 1.0}));
    node.output = dice.coded(type, {}, dice.outputScale(step * growth));
  }
  if (dice.oneIn(6)) node.operands.pop_back();
  return node;
}

struct RandomWindow {
  explicit RandomWindow(Dice& dice)
      : padding(dice.among({tfl::Padding::Same, tfl::Padding::Valid})) {
    for (const size_t axis : {0, 1}) {
      taps[axis] = dice.among({1, 2, 3, 3, 3, 5});
      strides[axis] = dice.among({1, 1, 2, 3});
      dilations[axis] = dice.among({1, 1, 1, 2});
      image[axis] = dice.between(1, 9);
      if (padding == tfl::Padding::Valid) image[axis] += (taps[axis] - 1) * dilations[axis];
    }
  }
  Shape data(Dice& dice, int64_t channels) const {
    return {dice.among({1, 1, 2}), image[0], image[1], channels};
  }

  tfl::Padding padding;
  Ints taps = {1, 1};
  Ints strides = {1, 1};
  Ints dilations = {1, 1};
  Ints image = {1, 1};
};

TEST(FastKernels, Convolution) {
  expectFastEqualsReference(250, [](Dice& dice) {
    const RandomWindow window(dice);
    const int64_t groups = dice.among({1, 1, 1, 2, 3});
    const int64_t depth = dice.channels();
    const tfl::Conv2D op{window.padding, window.strides, window.dilations, dice.activation()};
    const Shape data = window.data(dice, groups * depth);
    return randomLayer(dice, op, data,
                       {groups * dice.channels(), window.taps[0], window.taps[1], depth}, 0);
  });
}

TEST(FastKernels, OneByOneConvolution) {
  expectFastEqualsReference(150, [](Dice& dice) {
    const Shape data{1, dice.between(1, 18), dice.between(1, 18), dice.channels()};
    const tfl::Conv2D op{.activation = dice.activation()};
    return randomLayer(dice, op, data, {dice.channels(), 1, 1, data[3]}, 0);
  });
}

TEST(FastKernels, DepthwiseConvolution) {
  expectFastEqualsReference(300, [](Dice& dice) {
    const RandomWindow window(dice);
    const Shape data = window.data(dice, dice.channels());
    const tfl::DepthwiseConv2D op{window.padding, window.strides, window.dilations,
                                  dice.among({1, 1, 1, 1, 3}), dice.activation()};
    return randomLayer(dice, op, data,
                       {1, window.taps[0], window.taps[1], data[3] * op.depthMultiplier}, 3);
  });
}

TEST(FastKernels, DepthwiseConvolutionWhoseSumsPass32Bits) {
  expectFastEqualsReference(60, [](Dice& dice) {
    const int64_t taps = dice.among({256, 257, 700});
    return randomLayer(dice, tfl::DepthwiseConv2D{}, {1, 1, taps + 2, 5}, {1, 1, taps, 5}, 3);
  });
}

TEST(FastKernels, TransposedConvolution) {
  expectFastEqualsReference(150, [](Dice& dice) {
    const RandomWindow window(dice);
    const Shape data = window.data(dice, dice.channels());
    Shape output{data[0], 0, 0, dice.channels()};
    for (const size_t axis : {0, 1}) {
      output[axis + 1] = (data[axis + 1] - 1) * window.strides[axis] +
                         dice.between(0, window.strides[axis] - 1) +
                         (window.padding == tfl::Padding::Valid ? window.taps[axis] : 1);
    }
    const tfl::TransposeConv op{window.padding, window.strides, dice.activation()};
    RandomNode node =
        randomLayer(dice, op, data, {output[3], window.taps[0], window.taps[1], data[3]}, 0);
    std::swap(node.operands[0], node.operands[1]);
    node.operands.insert(node.operands.begin(), intsOperand(output));
    return node;
  });
}

// The longest sums pass 32 bits: with int16 data soon, and with int8 data at the ends of its range.
TEST(FastKernels, FullyConnected) {
  expectFastEqualsReference(200, [](Dice& dice) {
    const int64_t depth = dice.oneIn(12) ? 70000 : dice.among({1, 7, 256, 257, 1030});
    const int64_t most = depth > 2000 ? 2 : 20;
    const Shape data{dice.between(1, most), depth};
    const tfl::FullyConnected op{dice.activation()};
    return randomLayer(dice, op, data, {dice.between(1, 3 * most), depth}, 0);
  });
}

TEST(FastKernels, BatchMatMul) {
  expectFastEqualsReference(80, [](Dice& dice) {
    const tfl::BatchMatMul op{dice.oneIn(3), dice.oneIn(3)};
    const auto matrices = [&](int64_t rows, int64_t columns, bool adjoint) {
      Shape shape = dice.among<Shape>({{}, {3}, {2, 1}, {2, 3}});
      shape.insert(shape.end(), {adjoint ? columns : rows, adjoint ? rows : columns});
      return fedOperand(dice.coded(ElementType::Int8, shape, dice.scale(0.02)));
    };
    const int64_t depth = dice.channels();
    return RandomNode{op,
                      {matrices(dice.between(1, 20), depth, op.adjointX),
                       matrices(depth, dice.channels(), op.adjointY)},
                      dice.coded(ElementType::Int8, {}, dice.outputScale(0.2))};
  });
}

// Here the reference is the float engine on the whole tensors.
TEST(FastKernels, FloatBatchMatMulInSlices) {
  expectFastEqualsReference(12, [](Dice& dice) {
    const int64_t rows = dice.among({1, 2, 90, 200});
    const int64_t depth = dice.among({1, 64, 300});
    const int64_t stack = dice.among({1, 7});
    const tfl::BatchMatMul op{.adjointY = dice.oneIn(2)};
    const Shape right{1, stack, op.adjointY ? 130 : depth, op.adjointY ? depth : 130};
    return RandomNode{op,
                      {fedOperand({ElementType::Float32, {1, stack, rows, depth}}),
                       fedOperand({ElementType::Float32, right})},
                      {ElementType::Float32}};
  });
}

TEST(FastKernels, DynamicRangeLayers) {
  expectFastEqualsReference(80, [](Dice& dice) {
    const RandomWindow window(dice);
    const int64_t depth = dice.channels() + 1;
    const int64_t channels = dice.channels();
    const bool isDense = dice.oneIn(2);
    const Op op =
        isDense
            ? Op(tfl::FullyConnected{.activation = dice.activation(),
                                     .asymmetricInputs = dice.oneIn(2)})
            : Op(tfl::Conv2D{window.padding, window.strides, window.dilations, dice.activation()});
    const Shape data = isDense ? Shape{dice.between(1, 20), depth} : window.data(dice, depth);
    const Shape filters =
        isDense ? Shape{channels, depth} : Shape{channels, window.taps[0], window.taps[1], depth};
    RandomNode node{op,
                    {fedOperand({ElementType::Float32, data}),
                     randomFilters(dice, ElementType::Int8, filters, 0),
                     fixedOperand(dice.values({ElementType::Float32, {channels}}))},
                    {ElementType::Float32}};
    if (dice.oneIn(4)) node.operands.pop_back();
    return node;
  });
}

}  // namespace
}  // namespace lowerdeck
