#include "core/backends/backends.h"

#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/pool_2d.h"
#include "core/tflite/ops/unary.h"
#include "tests/core/run/lone_node.h"
#include "tests/support/int8.h"

namespace lowerdeck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Two filters that stand for 0.25 and 3.
LoneNode loneConv() {
  Value weights = coded("w", {2, 1, 1, 1}, {{0.25F, 1}, {0, 0}});
  weights.constant = Tensor::of<int8_t>({2, 1, 1, 1}, {1, 3});
  return {tfl::Conv2D{},
          {coded("x", {1, 1, 1, 1}, {{1}, {4}}), weights, coded("y", {1, 1, 1, 2}, {{1}, {10}})}};
}

const std::vector<Tensor>& codeOfOne() {
  static const std::vector inputs = {Tensor::of<int8_t>({1, 1, 1, 1}, {5})};
  return inputs;
}

TEST(DeviceEngine, RoundsAsAsked) {
  const auto run = [](Rounding rounding) {
    const Engine engine = test::must(deviceEngine(loneConv().graph(), {rounding}));
    return test::must(engine.run(codeOfOne()))[0].toInts();
  };
  EXPECT_THAT(run(Rounding::Double), ElementsAre(11, 13));
  EXPECT_THAT(run(Rounding::Single), ElementsAre(10, 13));
}

TEST(DeviceEngine, SubtractsEachChannelsWeightZeroPoint) {
  LoneNode conv = loneConv();
  conv.values[1].type.quant->zeroPoints = {-7, 5};  // The filters now stand for 2 and -2.
  const Engine engine = test::must(deviceEngine(conv.graph()));
  EXPECT_THAT(test::must(engine.run(codeOfOne()))[0].toInts(), ElementsAre(12, 8));
}

TEST(DeviceEngine, RunsOneNodeWithItsOwnConstants) {
  const Engine engine = test::must(deviceEngine(loneConv().graph()));
  const std::vector inputs = {codeOfOne()[0], Tensor()};
  EXPECT_THAT(test::must(engine.runNode(NodeId{0}, inputs))[0].toInts(), ElementsAre(11, 13));
}

TEST(DeviceEngine, RefusesAnInputOfAnotherType) {
  const Engine engine = test::must(deviceEngine(loneConv().graph()));
  const std::vector inputs = {Tensor::of<float>({1, 1, 1, 1}, {5})};
  EXPECT_THAT(test::errorOf(engine.run(inputs)), HasSubstr("'x' was given float32"));
}

TEST(DeviceEngine, NamesTheNodeAndWhatIsWrongWithIt) {
  const auto errorAfter = [](const std::function<void(std::vector<Value>&)>& change) {
    LoneNode conv = loneConv();
    change(conv.values);
    EXPECT_THAT(conv.error(), HasSubstr("node 'layer' (tfl.CONV_2D)"));
    return conv.error();
  };
  EXPECT_THAT(errorAfter([](auto& v) { v[1].type.quant = {{1, 1, 1}, {0, 0, 0}}; }),
              HasSubstr("3 scales"));
  EXPECT_THAT(errorAfter([](auto& v) { v[1].type.quant->zeroPoints = {0}; }),
              HasSubstr("2 scales but 1 zero points"));
  EXPECT_THAT(errorAfter([](auto& v) { v[0].type.element = ElementType::Int16; }),
              HasSubstr("'x' is int16 with zero point 4"));
  EXPECT_THAT(errorAfter([](auto& v) { v[0].type.quant->zeroPoints[0] = 200; }),
              HasSubstr("is 200, which int8 cannot hold"));
  EXPECT_THAT(errorAfter([](auto& v) { v[2].type.shape = {1, 9, 9, 2}; }),
              HasSubstr("'y' has shape 1×9×9×2; expected 1×1×1×2"));
}

TEST(DeviceEngine, RefusesScalesThatTheDeviceRefuses) {
  const Value x = coded("x", {1, 1, 1, 1}, {{1}, {0}});
  const Value y = coded("y", {1, 1, 1, 1}, {{1e-7F}, {0}});
  EXPECT_THAT((LoneNode{tfl::Pool2D{}, {x, y}}.error()), HasSubstr("expected the same"));
  EXPECT_THAT((LoneNode{tfl::Unary{tfl::Builtin::LOGISTIC}, {x, y}}.error()),
              HasSubstr("expected 0.00390625 and -128"));
  EXPECT_THAT((LoneNode{tfl::Unary{tfl::Builtin::HARD_SWISH}, {x, y}}.error()),
              HasSubstr("needs more than 0.0078125"));
  EXPECT_THAT((LoneNode{tfl::Unary{tfl::Builtin::SIN}, {x, y}}.error()),
              HasSubstr("no integer kernel"));
}

TEST(DeviceEngine, RunsFloatOperatorsAndShowsEachResult) {
  const Graph graph = test::convertUntil(test::liftOnnxText(R"(
    g (float[1,1,1,2] x) => (float[1,1,1,2] y) <float[1,1,1,1] w = {4}> {
      c = Conv(x, w)
      r = Sqrt(c)
      y = Sub(r, c)
    })"),
                                         "lower")
                          .result();
  std::map<std::string, std::vector<float>> seen;
  const std::vector inputs = {Tensor::of<float>({1, 1, 1, 2}, {1, 4})};
  const Engine engine = test::must(deviceEngine(graph, computedValuesOf(graph), {}));
  test::must(engine.visit(inputs, [&](ValueId id, const Tensor& result) -> Result<void> {
    seen[graph.producer(id)->op.name()] = result.toFloats();
    return {};
  }));
  EXPECT_THAT(seen["tfl.CONV_2D"], ElementsAre(4, 16));
  EXPECT_THAT(seen["tfl.SQRT"], ElementsAre(2, 4));
  EXPECT_THAT(seen["tfl.SUB"], ElementsAre(-2, -12));
}

}  // namespace
}  // namespace lowerdeck
