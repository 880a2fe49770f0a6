#include <cmath>

#include "core/kernels/reference/activations.h"
#include "core/kernels/reference/arithmetic.h"
#include "core/kernels/reference/softmax.h"
#include "tests/core/kernels/codes.h"

namespace lowerdeck::kernels::reference {
namespace {

// The operands stand for (2, -3, 50) and (1, 0.5, 25). The output counts quarters from 4.
std::vector<int> combined(BinaryKernel kernel) {
  return codesFrom(3, [&](MutableCodes output) {
    kernel({CodeList{14, 4, 110}, {0.5F, 10}}, {CodeList{-16, -18, 80}, {0.25F, -20}},
           stageOf({0.25F, 4}), output);
  });
}

TEST(Arithmetic, RescalesBothOperandsAndSaturates) {
  EXPECT_THAT(combined(add), ElementsAre(4 + 12, 4 - 10, 127));
  EXPECT_THAT(combined(subtract), ElementsAre(4 + 4, 4 - 14, 4 + 100));
  EXPECT_THAT(combined(multiply), ElementsAre(4 + 8, 4 - 6, 127));
  EXPECT_THAT(combined(squaredDifference), ElementsAre(4 + 4, 4 + 49, 127));
  EXPECT_THAT(combined(prelu), ElementsAre(4 + 8, 4 - 6, 127));
}

TEST(Arithmetic, MaximumAndMinimumCompareCodes) {
  EXPECT_THAT(combined(maximum), ElementsAre(14, 4, 110));
  EXPECT_THAT(combined(minimum), ElementsAre(-16, -18, 80));
}

constexpr Coding kSixteenths{1.0F / 16, 3};

// Every entry is within one step of the real function.
void expectTableOf(const CodeTable& table, Coding output, double (*function)(double)) {
  for (int code = -128; code < 128; ++code) {
    const double real = function(double{kSixteenths.scale} * (code - kSixteenths.zeroPoint));
    const double expected = std::clamp(real / output.scale + output.zeroPoint, -128.0, 127.0);
    EXPECT_NEAR(table[code], expected, 1) << "for code " << code;
  }
}

TEST(Activations, FollowTheirFunctionsInBothRoundings) {
  constexpr Coding kOutput{0.04F, -90};
  for (const Rounding rounding : {Rounding::Double, Rounding::Single}) {
    const OutputStage stage(kOutput, rounding);
    expectTableOf(reluTable(kSixteenths, stage), kOutput,
                  [](double x) { return std::max(x, 0.0); });
    expectTableOf(leakyReluTable(kSixteenths, -0.25F, stage), kOutput,
                  [](double x) { return x < 0 ? -x / 4 : x; });
    expectTableOf(logisticTable(kSixteenths, rounding), kProbabilityCoding,
                  [](double x) { return 1 / (1 + std::exp(-x)); });
    expectTableOf(tanhTable(kSixteenths, rounding), kTanhCoding,
                  [](double x) { return std::tanh(x); });
  }
  expectTableOf(relu6Table(kSixteenths, kSixteenths, Rounding::Double), kSixteenths,
                [](double x) { return std::clamp(x, 0.0, 6.0); });
  expectTableOf(hardSwishTable(kSixteenths, kOutput), kOutput,
                [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; });
}

TEST(Requantize, GoesFromInt32ToInt16AndSaturates) {
  const auto requantized = [](Rounding rounding) {
    return codesFrom(3, [&](MutableCodes output) {
      requantize(CodeList{1, -4000, 2'000'000'000}, {1, 0, ElementType::Int32},
                 {{4, 0, ElementType::Int16}, rounding}, output);
    });
  };
  EXPECT_THAT(requantized(Rounding::Double), ElementsAre(1, -1000, 32767));
  EXPECT_THAT(requantized(Rounding::Single), ElementsAre(0, -1000, 32767));
}

std::vector<int> softmaxOf(const CodeList& input, int64_t classes, float scale) {
  return codesFrom(input.size(), [&](MutableCodes output) {
    softmax(input, classes, scale, 1, Rounding::Double, ElementType::Int8, output);
  });
}

TEST(Softmax, GivesEachRowInShares) {
  // One step is ln 3, so the first row is 3/4 and 1/4, and the last is certain.
  EXPECT_THAT(softmaxOf({5, 4, 9, 9, -128, 127}, 2, std::log(3.0F)),
              ElementsAre(192 - 128, 64 - 128, 0, 0, -128, 127));
}

TEST(Softmax, ManyEqualClassesEachGetNothing) {
  EXPECT_THAT(softmaxOf(CodeList(10000, 7), 10000, 0.1F), testing::Each(-128));
}

}  // namespace
}  // namespace lowerdeck::kernels::reference
