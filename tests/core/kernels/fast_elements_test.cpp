#include "core/kernels/fast/arithmetic.h"
#include "core/kernels/fast/loose_floats.h"
#include "core/kernels/fast/recoding.h"
#include "core/kernels/fast/resampling.h"
#include "core/kernels/fast/softmax.h"
#include "core/kernels/reference/pools.h"
#include "core/kernels/reference/reductions.h"
#include "core/kernels/reference/softmax.h"
#include "core/tensor/quantize.h"
#include "tests/core/kernels/twins.h"

namespace lowerdeck::kernels {
namespace {

ImageSize randomImageSize(Dice& dice) {
  return {dice.between(1, 2), dice.between(2, 9), dice.between(2, 9), dice.channels()};
}

TEST(FastElements, Arithmetic) {
  forSeeds(120, [](Dice& dice) {
    const reference::BinaryKernel plain =
        dice.among({reference::add, reference::subtract, reference::multiply, reference::prelu});
    const ElementType type = dice.codeType();
    const Shape shape = dice.oneIn(12) ? Shape{70001} : dice.shape(3);
    const Coding a = randomCoding(dice, type, dice.scale(0.02));
    const Coding b = randomCoding(dice, type, dice.scale(0.02));
    const OutputStage stage = randomStage(dice, type, 0.05);
    const std::vector inputs = {dice.values({type, shape}), dice.values({type, shape})};
    expectTwin([&] { return fast::binary(plain, {shape, a}, {shape, b}, stage, shape); }, inputs,
               plainCodes(type, shape, [&](MutableCodes output) {
                 plain({widened(inputs[0]), a}, {widened(inputs[1]), b}, stage, output);
               }));
  });
}

TEST(FastElements, FloatArithmeticWithOneNumberForEachRow) {
  const float infinity = std::numeric_limits<float>::infinity();
  const Tensor rows = Tensor::of<float>({2, 3}, {1.5F, -infinity, 9, infinity, 2, std::nanf("")});
  const Tensor numbers = Tensor::of<float>({2, 1}, {2, infinity});
  const auto expectResults = [&](fast::FloatOperation operation,
                                 const std::vector<float>& results) {
    expectTwin([&] { return fast::binary(operation, {2, 3}, {2, 1}, {-1, 6}, {2, 3}); },
               {rows, numbers}, Tensor::of({2, 3}, results));
  };
  const float nan = std::nanf("");
  expectResults(fast::FloatOperation::Add, {3.5F, -1, 6, 6, 6, nan});
  expectResults(fast::FloatOperation::Subtract, {-0.5F, -1, 6, nan, -1, nan});
  expectResults(fast::FloatOperation::Multiply, {3, -1, 6, 6, 6, nan});
}

TEST(FastElements, Requantize) {
  forSeeds(60, [](Dice& dice) {
    const Coding input = randomCoding(dice, dice.codeType(), dice.scale(0.02));
    const OutputStage stage = randomStage(dice, dice.codeType(), dice.among({0.02, 5.0}));
    const Tensor codes = dice.values({input.type, dice.shape(3)});
    expectTwin([&] { return fast::requantizer(input, stage, codes.size()); }, {codes},
               plainCodes(stage.coding.type, codes.shape(), [&](MutableCodes output) {
                 reference::requantize(widened(codes), input, stage, output);
               }));
  });
}

TEST(FastElements, QuantizeAndDequantize) {
  forSeeds(30, [](Dice& dice) {
    const Coding coding = randomCoding(dice, dice.codeType(), dice.scale(0x1p-9));
    std::vector<float> numbers = dice.values({ElementType::Float32, {100}}).toFloats();
    const float infinity = std::numeric_limits<float>::infinity();
    numbers.insert(numbers.end(), {std::nanf(""), infinity, -infinity, 3e38F, -0.0F});
    const Tensor reals = Tensor::list(numbers);
    const QuantParams quant{{coding.scale}, {coding.zeroPoint}};
    const Tensor codes = quantize(reals, coding.type, quant);
    expectTwin([&] { return fast::quantizer(coding, reals.size()); }, {reals}, codes);
    expectTwin([&] { return fast::dequantizer(coding, reals.size()); }, {codes},
               realValues(codes, {coding.type, codes.shape(), quant}));
  });
}

TEST(FastElements, Softmax) {
  forSeeds(30, [](Dice& dice) {
    const Coding input = randomCoding(dice, dice.codeType(), dice.scale(dice.among({0.1, 2e-4})));
    const ElementType type = dice.oneIn(3) ? ElementType::Int16 : input.type;
    const int64_t classes = dice.among({1, 10, 255, 256, 1500});
    const Tensor codes = dice.values({input.type, {13, classes}});
    const Rounding rounding = dice.among({Rounding::Double, Rounding::Single});
    expectTwin([&] { return fast::softmax(input, 1, rounding, type, classes, codes.size()); },
               {codes}, plainCodes(type, codes.shape(), [&](MutableCodes output) {
                 if (input.type == ElementType::Int16) {
                   reference::softmax16(widened(codes), classes, input.scale, 1, rounding, output);
                 } else {
                   reference::softmax(widened(codes), classes, input.scale, 1, rounding, type,
                                      output);
                 }
               }));
  });
}

TEST(FastElements, Pools) {
  forSeeds(40, [](Dice& dice) {
    const ElementType type = dice.codeType();
    const ImageSize size = randomImageSize(dice);
    const Slide slide{.taps = dice.between(2, 4), .padBefore = 1};
    const Geometry geometry{size, size, slide, slide};
    const CodeRange range = randomStage(dice, type, 1).range;
    const Tensor codes = dice.values({type, shapeOf(size)});
    const bool averages = dice.oneIn(2);
    expectTwin(
        [&] { return (averages ? fast::averagePool : fast::maxPool)(geometry, type, range); },
        {codes}, plainCodes(type, codes.shape(), [&](MutableCodes output) {
          (averages ? reference::averagePool : reference::maxPool)(geometry, widened(codes), range,
                                                                   output);
        }));
  });
}

TEST(FastElements, Mean) {
  forSeeds(30, [](Dice& dice) {
    const Coding coding = randomCoding(dice, dice.codeType(), dice.scale(0.02));
    const OutputStage stage = randomStage(dice, coding.type, 0.02);
    const Shape shape{dice.between(2, 50), dice.channels()};
    const Tensor codes = dice.values({coding.type, shape});
    const Multiplier multiplier = reference::meanMultiplier(coding, stage.coding, shape[0]);
    expectTwin([&] { return fast::reduceSum(shape, {true, false}, coding, multiplier, stage); },
               {codes}, plainCodes(coding.type, {shape[1]}, [&](MutableCodes output) {
                 reference::reduceMean(widened(codes), coding, stage, output);
               }));
  });
}

TEST(FastElements, FloatMeanAddsRunsOf64RowsInDoublePrecision) {
  forSeeds(20, [](Dice& dice) {
    const int64_t rows = dice.among({1, 63, 192, 384, 500});
    const int64_t width = dice.among({1, 8, 19});
    const Tensor values = dice.values({ElementType::Float32, {2, rows, width}});
    std::vector<float> means(2 * width);
    for (int64_t i = 0; i < 2 * width; ++i) {
      double sum = 0;
      float run = 0;
      for (int64_t row = 0; row < rows; ++row) {
        run += values.data<float>()[(i / width * rows + row) * width + i % width];
        if (row % 64 == 63 || row == rows - 1) sum += std::exchange(run, 0);
      }
      means[i] = static_cast<float>(sum / static_cast<double>(rows));
    }
    expectTwin([&] { return fast::floatMean(2, rows, width); }, {values}, Tensor::list(means));
  });
}

TEST(FastElements, BilinearResize) {
  forSeeds(40, [](Dice& dice) {
    const ElementType type = dice.codeType();
    const ImageSize from = randomImageSize(dice);
    const ImageSize to{from.batch, dice.between(1, 16), dice.between(1, 16), from.channels};
    const reference::Resizing resizing{from, to, false, dice.oneIn(2), dice.oneIn(2)};
    const Tensor codes = dice.values({type, shapeOf(from)});
    const auto plain =
        type == ElementType::UInt8 ? reference::resizeBilinearInFloat : reference::resizeBilinear;
    expectTwin([&] { return fast::resizeBilinear(resizing, type); }, {codes},
               plainCodes(type, shapeOf(to),
                          [&](MutableCodes output) { plain(resizing, widened(codes), output); }));
  });
}

TEST(FastElements, FloatLogisticIsClose) {
  const Tensor values = Tensor::list<float>({-200, -30, -2.5F, -0.0F, 1e-3F, 0.7F, 11, 200});
  forEachInstructionSet([&] {
    const Tensor results = resultOf(fast::floatLogistic(values.size()), {values}, values);
    for (int64_t i = 0; i < values.size(); ++i) {
      const double exact = 1 / (1 + std::exp(-double{values.data<float>()[i]}));
      EXPECT_NEAR(results.data<float>()[i], exact, 1e-6 * exact + 1e-37);
    }
  });
}

}  // namespace
}  // namespace lowerdeck::kernels
