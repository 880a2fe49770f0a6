#include "core/rules/quantize/quantize.h"

#include "core/backends/backends.h"
#include "core/rewrite/lineage.h"
#include "core/rules/passes.h"
#include "tests/support/int8.h"

namespace lowerdeck {
namespace {

using test::convertToInt8;
using test::Int8Conversion;
using test::opNames;
using test::runOnDevice;
using testing::Contains;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// Gives the input scale 1 and zero point -128.
const std::vector<std::vector<float>>& bytes() {
  static const std::vector<std::vector<float>> samples = {{0, 0}, {255, 255}};
  return samples;
}

const Value& operandOf(const Int8Conversion& conversion, const std::string& node, size_t input) {
  return conversion.graph().value(test::nodeNamed(conversion.graph(), node).input(input));
}

constexpr const char* kDenseThenSigmoid = R"(
  g (float[1,2] x) => (float[1,2] y)
    <float[2,2] w = {0.03, -0.03, 0.01, -0.02}, float[2] b = {0.5, 1}> {
    d = Gemm<transB = 1>(x, w, b)
    y = Sigmoid(d)
  })";

TEST(Quantize, ConvertsOnlyAtTheEndsAndEveryStateRuns) {
  const Int8Conversion conversion = convertToInt8(kDenseThenSigmoid, bytes());
  EXPECT_THAT(opNames(conversion.graph()),
              ElementsAre("tfl.QUANTIZE", "tfl.FULLY_CONNECTED", "tfl.LOGISTIC", "tfl.DEQUANTIZE"));

  const PassRecord& pass = *conversion.timeline.findPass(kQuantizePass.name);
  EXPECT_EQ(pass.end - pass.begin, 2);
  for (int64_t steps = pass.begin; steps <= pass.end; ++steps) {
    // The sigmoid of 0.2 and of -0.1.
    EXPECT_THAT(runOnDevice(conversion.timeline.graphAt(steps), {90, 100}),
                Pointwise(FloatNear(0.006F), {0.5498F, 0.4750F}));
  }
}

TEST(Quantize, KeepsNodeIdsAndLinksCodesToFloats) {
  const Int8Conversion conversion = convertToInt8(kDenseThenSigmoid, bytes());
  const Node& before = test::nodeNamed(conversion.floatGraph, "d");
  const Node& after = conversion.graph().node(before.id);
  EXPECT_EQ(after.sources, before.sources);
  for (const auto& [codes, floats] :
       {std::pair(after.output(), before.output()), std::pair(after.input(1), before.input(1))}) {
    EXPECT_EQ(traceTo(conversion.timeline, codes, conversion.floatGraph)->from, floats);
  }
}

TEST(Quantize, WeightsArePerChannelAndTheBiasIsRounded) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,2] y)
      <float[2,2] w = {31.75, -1.1, 0.9, -254}, float[2] b = {0.495, -5.9}> {
      y = Gemm<transB = 1>(x, w, b)
    })",
                                                  bytes());
  const Value& weights = operandOf(conversion, "y", 1);
  EXPECT_EQ(weights.name, "y.weight");
  EXPECT_EQ(weights.type.quant, (QuantParams{{0.25F, 2}, {0, 0}, 0}));
  EXPECT_THAT(weights.constant.load().toInts(), ElementsAre(127, -4, 0, -127));
  EXPECT_THAT(operandOf(conversion, "y", 2).constant.load().toInts(), ElementsAre(2, -3));
}

TEST(Quantize, DeadAndVanishingChannelsKeepTheirBias) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,3] y)
      <float[3,2] w = {0, 0, 1e-9, 1e-9, 0.001, 0}, float[3] b = {0.8, -3, 0}> {
      y = Gemm<transB = 1>(x, w, b)
    })",
                                                  bytes());
  EXPECT_THAT(runOnDevice(conversion.graph(), {100, 0}),
              Pointwise(FloatNear(3.8F / 255 / 2), {0.8F, -3.0F, 0.1F}));
  EXPECT_THAT(conversion.reasonFor("y"), HasSubstr("weights of channel 0 are all zero"));
  EXPECT_THAT(conversion.reasonFor("y"), HasSubstr("scale of channel 1 is widened"));
}

TEST(Quantize, AnOperatorWithoutAKernelStaysFloatAndSaysSo) {
  const Int8Conversion conversion = convertToInt8(
      "g (float[1,2] x) => (float[1,2] y) { t = Tanh(x) e = Exp(t) y = Mul(e, e) }", bytes());
  EXPECT_THAT(opNames(conversion.graph()),
              ElementsAre("tfl.QUANTIZE", "tfl.TANH", "tfl.DEQUANTIZE", "tfl.EXP", "tfl.QUANTIZE",
                          "tfl.MUL", "tfl.DEQUANTIZE"));
  EXPECT_THAT(test::declinedReasons(conversion.timeline),
              Contains("e: It stays float: EXP would lose much in int8."));
  EXPECT_FALSE(needsCalibration(conversion.graph(), {}));
  EXPECT_TRUE(needsCalibration(conversion.floatGraph, {}));
}

TEST(Quantize, ADivisorIsNotRoundedToZero) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,2] y) <float epsilon = {1e-12}> {
      t = Add(x, x)
      squares = Mul(t, t)
      sum = ReduceSum(squares)
      guarded = Add(sum, epsilon)
      norm = Sqrt(guarded)
      y = Div(t, norm)
    })",
                                                  bytes());
  EXPECT_THAT(runOnDevice(conversion.graph(), {0, 0}), ElementsAre(0, 0));
  EXPECT_THAT(runOnDevice(conversion.graph(), {3, 4}), Pointwise(FloatNear(1e-6F), {0.6F, 0.8F}));
  EXPECT_THAT(conversion.reasonFor("t"), HasSubstr("is now int8"));
  EXPECT_THAT(test::declinedReasons(conversion.timeline),
              Contains("guarded: It stays float: int8 would round small results to 0, and 'y' is "
                       "infinite at 0."));
}

TEST(Quantize, AConcatenationPushesItsScaleBackThroughMovers) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[2,2] y) <float k = {-3}, int64[2] shape = {2, 1}> {
      a = Add(x, x)
      b = Mul(x, k)
      ra = Reshape(a, shape)
      rb = Reshape(b, shape)
      y = Concat<axis = 1>(ra, rb)
    })",
                                                  bytes());
  EXPECT_THAT(opNames(conversion.graph()), Contains("tfl.QUANTIZE").Times(1));
  // From -765 to 510.
  EXPECT_EQ(operandOf(conversion, "ra", 0).type.quant, (QuantParams{{5}, {153 - 128}}));
  EXPECT_THAT(runOnDevice(conversion.graph(), {5, 250}), ElementsAre(10, -15, 500, -750));
}

TEST(Quantize, AFixedScaleIsRequantizedForAConcatenation) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,4] y) {
      s = Sigmoid(x)
      y = Concat<axis = 1>(s, x)
    })",
                                                  bytes());
  EXPECT_THAT(opNames(conversion.graph()),
              ElementsAre("tfl.QUANTIZE", "tfl.LOGISTIC", "tfl.QUANTIZE", "tfl.CONCATENATION",
                          "tfl.DEQUANTIZE"));
  EXPECT_THAT(conversion.reasonFor("y"), HasSubstr("requantizes 1 input"));
  EXPECT_THAT(runOnDevice(conversion.graph(), {9, 200}), ElementsAre(1, 1, 9, 200));
}

TEST(Quantize, AnOutputTooFineForItsKernelIsWidened) {
  // The sum is at most 1e-6, a hundred-millionth of the operands.
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,2] y) <float[2] k = {-255, 1e-6}> { y = Add(x, k) })",
                                                  {{255, 0}});
  EXPECT_THAT(conversion.reasonFor("y"), HasSubstr("widened"));
  EXPECT_THAT(runOnDevice(conversion.graph(), {255, 2}), ElementsAre(0, 2));
}

TEST(Quantize, KeepsTheScalesThatAModelCameWith) {
  const Int8Conversion conversion = convertToInt8(R"(
    g (float[1,2] x) => (float[1,2] y) <float s = {4}, float t = {16}, int8 z = {-100}> {
      q = QuantizeLinear(x, s, z)
      d = DequantizeLinear(q, s, z)
      a = Add(d, d)
      r = QuantizeLinear(a, t, z)
      y = DequantizeLinear(r, t, z)
    })",
                                                  bytes());
  EXPECT_THAT(opNames(conversion.graph()),
              ElementsAre("tfl.QUANTIZE", "tfl.ADD", "tfl.DEQUANTIZE"));
  EXPECT_THAT(runOnDevice(conversion.graph(), {9, 101}), ElementsAre(16, 208));
}

TEST(QuantizePorts, TheModelTakesAndGivesCodes) {
  const Int8Conversion conversion = convertToInt8(kDenseThenSigmoid, bytes(), IoType::Quantized);
  const Graph& graph = conversion.graph();
  EXPECT_THAT(opNames(graph), ElementsAre("tfl.FULLY_CONNECTED", "tfl.LOGISTIC"));
  EXPECT_EQ(graph.inputs()[0].name, "x");
  EXPECT_EQ(graph.type(graph.inputs()[0].value).quant, (QuantParams{{1}, {-128}}));
  const std::vector inputs = {Tensor::of<int8_t>({1, 2}, {90 - 128, 100 - 128})};
  const Tensor output = test::must(test::must(deviceEngine(graph)).run(inputs))[0];
  EXPECT_THAT(output.toFloats(), Pointwise(FloatNear(1.5F), {12.8F, -6.4F}));
}

TEST(QuantizePorts, OtherReadersOfTheInputGetFloats) {
  const Int8Conversion conversion =
      convertToInt8("g (float[1,2] x) => (float[1,2] y) { r = Sqrt(x) y = Add(r, x) }", bytes(),
                    IoType::Quantized);
  EXPECT_THAT(opNames(conversion.graph()),
              ElementsAre("tfl.DEQUANTIZE", "tfl.SQRT", "tfl.QUANTIZE", "tfl.ADD"));
}

TEST(QuantizePorts, APortOfAFloatOperatorStaysFloatAndSaysSo) {
  const Int8Conversion conversion = convertToInt8(
      "g (float[1,2] x) => (float[1,2] y) { y = Sqrt(x) }", bytes(), IoType::Quantized);
  EXPECT_THAT(test::declinedReasons(conversion.timeline),
              testing::IsSupersetOf({"y: Input 'x' stays float: no integer operator reads it.",
                                     "y: Output 'y' stays float: no integer operator gives it."}));
}

}  // namespace
}  // namespace lowerdeck
