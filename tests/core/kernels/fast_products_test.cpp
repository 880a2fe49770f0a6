#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/hybrid.h"
#include "core/kernels/fast/matrix_products.h"
#include "core/kernels/fast/narrow_layers.h"
#include "core/kernels/fast/winograd.h"
#include "tests/core/kernels/twins.h"

namespace lowerdeck::kernels {
namespace {

using reference::Convolution;
using reference::FilterKind;

std::vector<int16_t> centeredOn(const Tensor& codes, int64_t zeroPoint) {
  return centered(codes, {{1}, {zeroPoint}});
}

// `slide` serves both axes. The last windows reach as far beyond the image as the first.
Convolution slidingOver(const ImageSize& input, int64_t channels, Slide slide,
                        FilterKind kind = FilterKind::Grouped) {
  const auto outputsOf = [&](int64_t size) {
    if (kind == FilterKind::Transposed) return (size - 1) * slide.stride + slide.taps;
    return (size + 2 * slide.padBefore - (slide.taps - 1) * slide.dilation - 1) / slide.stride + 1;
  };
  const ImageSize output{input.batch, outputsOf(input.height), outputsOf(input.width), channels};
  return {kind, {input, output, slide, slide}};
}

Convolution randomConvolution(Dice& dice, FilterKind kind) {
  Slide slide{dice.among({1, 2, 3, 3, 5}), dice.between(1, 2), dice.among({1, 1, 1, 2})};
  slide.padBefore = slide.taps * slide.dilation / 2;
  const ImageSize input{dice.between(1, 2), dice.between(1, 13), dice.between(1, 6),
                        dice.channels() + 1};
  return slidingOver(input, kind == FilterKind::Depthwise ? input.channels : dice.channels(), slide,
                     kind);
}

int64_t termsOf(const Convolution& convolution) {
  const Geometry& geometry = convolution.geometry;
  return geometry.taps() *
         (convolution.kind == FilterKind::Depthwise ? 1 : geometry.input.channels);
}

Tensor randomWeights(Dice& dice, const Convolution& convolution, ElementType type) {
  return dice.values({type, {convolution.geometry.output.channels, termsOf(convolution)}});
}

struct CodedLayer {
  Convolution convolution;
  Coding coding;
  Tensor data;
  std::vector<int16_t> filters;
  IntegerProduct product;

  Tensor expected() const {
    return plainCodes(coding.type, shapeOf(convolution.geometry.output), [&](MutableCodes output) {
      reference::convolve(convolution, centeredOn(data, coding.zeroPoint), filters, product,
                          output);
    });
  }
  using Maker = fast::Kernel (*)(const Convolution&, Coding, reference::Centered,
                                 const IntegerProduct&);
  fast::Kernel kernel(Maker make) const { return make(convolution, coding, filters, product); }
  void expectTwinFrom(Maker make = fast::convolution) const {
    expectTwin([&] { return kernel(make); }, {data}, expected());
  }
};

CodedLayer randomCodedLayer(Dice& dice, const Convolution& convolution, ElementType type) {
  const double growth = std::pow(termsOf(convolution), dice.among({0.5, 0.5, 1.0}));
  CodedLayer layer{
      convolution,
      randomCoding(dice, type, 1),
      dice.values({type, shapeOf(convolution.geometry.input)}),
      centeredOn(randomWeights(dice, convolution, ElementType::Int8),
                 type == ElementType::UInt8 ? dice.zeroPoint(ElementType::Int8) : 0),
      {{}, {}, randomStage(dice, type, 128 * growth), type == ElementType::Int16 ? 64 : 32}};
  const int64_t reach = dice.oneIn(8) ? (int64_t{1} << 31) - 1 : 1 << 12;
  for (int64_t c = 0; c < convolution.geometry.output.channels; ++c) {
    layer.product.bias.push_back(dice.between(-reach, reach));
    layer.product.multipliers.push_back(
        channelMultiplier(1, dice.scale(1), layer.product.stage.coding.scale));
  }
  return layer;
}

TEST(FastProducts, Convolutions) {
  forSeeds(60, [](Dice& dice) {
    randomCodedLayer(dice, randomConvolution(dice, FilterKind::Grouped), dice.codeType())
        .expectTwinFrom();
  });
}

TEST(FastProducts, DepthwiseConvolutions) {
  forSeeds(200, [](Dice& dice) {
    randomCodedLayer(dice, randomConvolution(dice, FilterKind::Depthwise), dice.codeType())
        .expectTwinFrom();
  });
}

TEST(FastProducts, NarrowLayers) {
  forSeeds(60, [](Dice& dice) {
    const ImageSize input{dice.between(1, 2), dice.between(1, 5), 24, dice.between(1, 9)};
    const int64_t stride = dice.between(1, 3);
    const Convolution convolution =
        dice.oneIn(2)
            ? slidingOver(input, dice.between(1, 7), {stride, stride}, FilterKind::Transposed)
            : slidingOver(input, dice.between(1, 2), {.taps = 9, .stride = stride, .padBefore = 4});
    randomCodedLayer(dice, convolution, dice.codeType()).expectTwinFrom(fast::narrowConvolution);
  });
}

Convolution randomWinogradLayer(Dice& dice) {
  const ImageSize input{dice.between(1, 2), dice.between(15, 22), dice.between(15, 22),
                        dice.between(8, 35)};
  return slidingOver(input, dice.between(8, 35), {.taps = 3, .padBefore = dice.between(0, 1)});
}

TEST(FastProducts, WinogradIsExactForInt8) {
  forSeeds(30, [](Dice& dice) {
    const CodedLayer layer = randomCodedLayer(dice, randomWinogradLayer(dice), ElementType::Int8);
    layer.expectTwinFrom();
    fast::useInstructionSet(fast::instructionSets().back());
    EXPECT_TRUE(layer.kernel(fast::winogradConvolution));
    fast::useInstructionSet(fast::instructionSets().front());
  });
}

// 227 × 9 × 128 × 128 is just below 2^25, and one more channel is above.
TEST(FastProducts, WinogradTakesSumsUpToItsLimit) {
  for (const int64_t depth : {227, 228}) {
    for (const int8_t code : {-128, 127}) {
      const Convolution convolution = slidingOver({1, 16, 16, depth}, 8, {3, 1, 1, 1});
      const CodedLayer layer{
          convolution,
          {},
          Tensor::of(shapeOf(convolution.geometry.input), std::vector(256 * depth, code)),
          std::vector<int16_t>(depth * 9 * 8, -128),
          {{}, std::vector(8, toMultiplier(3e-6)), {{}, Rounding::Double}}};
      fast::useInstructionSet(fast::instructionSets().back());
      EXPECT_EQ(static_cast<bool>(layer.kernel(fast::winogradConvolution)), depth == 227);
      layer.expectTwinFrom();
    }
  }
}

TEST(FastProducts, FloatConvolutions) {
  forSeeds(30, [](Dice& dice) {
    const Convolution convolution =
        randomConvolution(dice, dice.among({FilterKind::Grouped, FilterKind::Depthwise}));
    const Tensor data = dice.values({ElementType::Float32, shapeOf(convolution.geometry.input)});
    const Tensor filters = randomWeights(dice, convolution, ElementType::Float32);
    const Tensor bias = dice.values({ElementType::Float32, {convolution.geometry.output.channels}});
    const FloatProduct product{bias.data<float>(), {-20, 30}};
    Tensor expected(ElementType::Float32, shapeOf(convolution.geometry.output));
    reference::convolve(convolution, data.data<float>(), filters.data<float>(), product,
                        expected.mutableData<float>());
    expectTwin([&] { return fast::convolution(convolution, filters.data<float>(), product); },
               {data}, expected);
  });
}

TEST(FastProducts, WinogradIsCloseForFloats) {
  forSeeds(3, [](Dice& dice) {
    const Convolution convolution = randomWinogradLayer(dice);
    const Tensor data = dice.values({ElementType::Float32, shapeOf(convolution.geometry.input)});
    const Tensor filters = randomWeights(dice, convolution, ElementType::Float32);
    Tensor expected(ElementType::Float32, shapeOf(convolution.geometry.output));
    reference::convolve(convolution, data.data<float>(), filters.data<float>(), {},
                        expected.mutableData<float>());
    const float tolerance = 2e-5F * std::ranges::max(expected.data<float>());
    forEachInstructionSet([&] {
      const fast::Kernel kernel = fast::winogradConvolution(convolution, filters.data<float>(), {});
      EXPECT_TRUE(
          std::ranges::equal(resultOf(kernel, {data}, expected).toFloats(), expected.data<float>(),
                             [&](float a, float b) { return std::abs(a - b) < tolerance; }));
    });
  });
}

// Some images have one unusual number, and some are all tiny, all huge or all 0.
Tensor randomImages(Dice& dice, const ImageSize& size) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values = dice.values({ElementType::Float32, shapeOf(size)}).toFloats();
  for (int64_t n = 0; n < size.batch; ++n) {
    const std::span image(&values[size.offsetOf(n, 0, 0)], size.offsetOf(1, 0, 0));
    const float factor = dice.oneIn(3) ? dice.among({0.0F, 1e-44F, 1e-38F, 1e38F}) : 1;
    const float offset = dice.among({0.0F, 0.0F, 3.1F, -3.1F});
    for (float& value : image) value = (value + offset) * factor;
    if (!dice.oneIn(4)) continue;
    image[dice.between(0, std::ssize(image) - 1)] =
        dice.among({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), 127.0F});
  }
  return Tensor::of(shapeOf(size), values);
}

TEST(FastProducts, DynamicRangeLayers) {
  forSeeds(80, [](Dice& dice) {
    const Convolution convolution =
        dice.oneIn(4)
            ? randomConvolution(dice, FilterKind::Grouped)
            : reference::matrixProduct(dice.between(1, 30), dice.channels() + 1, dice.channels());
    const Shape channels{convolution.geometry.output.channels};
    const Tensor data = randomImages(dice, convolution.geometry.input);
    const auto filters = centeredOn(randomWeights(dice, convolution, ElementType::Int8), 0);
    const Tensor bias = dice.values({ElementType::Float32, channels});
    const reference::HybridProduct product{
        dice.oneIn(2),
        dice.oneIn(2),
        dice.values({ElementType::Float32, channels}).toFloats(),
        {bias.data<float>(), dice.oneIn(4) ? Bounds{0, 6} : Bounds{}}};
    Tensor expected(ElementType::Float32, shapeOf(convolution.geometry.output));
    reference::convolveHybrid(convolution, data.data<float>(), filters, product,
                              expected.mutableData<float>());
    expectTwin([&] { return fast::hybridConvolution(convolution, filters, product); }, {data},
               expected);
  });
}

TEST(FastProducts, LeaveDynamicRangeSumsBeyond32BitsToTheReference) {
  const auto hasKernel = [](int64_t depth) -> bool {
    return static_cast<bool>(fast::hybridConvolution(reference::matrixProduct(1, depth, 1),
                                                     std::vector<int16_t>(depth, -128),
                                                     {.weightScales = {1}}));
  };
  EXPECT_TRUE(hasKernel(65793));  // 2^31 / (255 × 128)
  EXPECT_FALSE(hasKernel(65794));
}

TEST(FastProducts, MatricesThatAreBothComputed) {
  forSeeds(40, [](Dice& dice) {
    const int64_t rows = dice.between(1, 20);
    const int64_t depth = dice.oneIn(10) ? 34000 : dice.channels();
    const int64_t columns = depth > 1000 ? 3 : dice.channels();
    CodedLayer layer =
        randomCodedLayer(dice, reference::matrixProduct(rows, depth, columns), ElementType::Int8);
    const Coding right = randomCoding(dice, ElementType::Int8, 1);
    const Tensor codes = randomWeights(dice, layer.convolution, ElementType::Int8);
    layer.filters = centeredOn(codes, right.zeroPoint);
    layer.product.bias.clear();
    layer.product.multipliers = std::vector(columns, layer.product.multipliers[0]);
    const auto make = [&] {
      return fast::matrixProducts({{{rows, depth}, layer.coding}}, {{codes.shape(), right}, true},
                                  layer.product, {rows, columns});
    };
    expectTwin(make, {layer.data, codes}, layer.expected());
  });
}

}  // namespace
}  // namespace lowerdeck::kernels
