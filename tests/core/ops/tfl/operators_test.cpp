#include "core/tflite/ops/operators.h"
#include "core/graph/patch_builder.h"
#include "core/tflite/ops/opaque.h"
#include "core/tflite/ops/support.h"
#include "core/tflite/targets.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;
using tfl::Builtin;

// y = op(x, constants...)
Graph graphOfOne(const Op& op, const Shape& input, const std::vector<Tensor>& constants = {}) {
  GraphParts parts;
  const ValueId x = parts.ids.newValue();
  parts.values = {{x, "x", {ElementType::Float32, input}}};
  parts.inputs = {{"x", x}};
  parts.outputs = {{"y", x}};
  const Graph empty(parts);

  PatchBuilder patch(empty, empty.outputs()[0]);
  ValueIds inputs{x};
  for (const Tensor& constant : constants) inputs.push_back(patch.constant(constant));
  if (op.as<tfl::TransposeConv>()) std::swap(inputs[0], inputs[2]);
  patch.changeOutput(0, patch.add(op, inputs));
  return empty.apply(*patch.finish(Claim::Edit, "").patch);
}

Tensor int32List(const std::vector<int32_t>& values) { return Tensor::list(values); }

std::string refusalOf(const Op& op, const Shape& input, const std::vector<Tensor>& constants) {
  try {
    graphOfOne(op, input, constants);
  } catch (const OperandError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(TflOperators, AQuantizedNumberIsDescribedByItsRealValue) {
  const Value x{.type = {ElementType::Int8, {1, 4}, QuantParams{{1}, {0}}}};
  const Value number{.type = {ElementType::Int8, {}, QuantParams{{0.25F}, {-2}}},
                     .constant = Constant(Tensor::scalar<int8_t>(10))};

  EXPECT_EQ(tfl::Binary{Builtin::ADD}.describe({&x, &number}).summary, "3");
}

TEST(TflOperators, SamePutsTheOddPadAtTheEnd) {
  const Graph graph = graphOfOne(tfl::Conv2D{tfl::Padding::Same}, {1, 1, 3, 1},
                                 {Tensor::of<float>({1, 1, 2, 1}, {1, 10})});

  EXPECT_THAT(runFloat(graph, {1, 2, 3}), ElementsAre(21, 32, 3));
}

TEST(TflOperators, DepthwiseOutputsOfOneChannelLieTogether) {
  const Graph graph = graphOfOne(tfl::DepthwiseConv2D{.depthMultiplier = 2}, {1, 1, 1, 2},
                                 {Tensor::of<float>({1, 1, 1, 4}, {1, 2, 3, 4})});

  EXPECT_THAT(runFloat(graph, {1, 10}), ElementsAre(1, 2, 30, 40));
}

TEST(TflOperators, TransposeConvCropsLikeTheForwardConvolutionPads) {
  // Uncropped it is 1 2 (3 + 10) 20 30. SAME from 4 to 2 pads 0 before and 1 after.
  const Graph graph =
      graphOfOne(tfl::TransposeConv{tfl::Padding::Same, {1, 2}}, {1, 1, 2, 1},
                 {Tensor::of<float>({1, 1, 3, 1}, {1, 2, 3}), int32List({1, 1, 4, 1})});

  EXPECT_THAT(runFloat(graph, {1, 10}), ElementsAre(1, 2, 13, 20));
}

TEST(TflOperators, FullyConnectedReadsItsInputAsRows) {
  const Graph graph =
      graphOfOne(tfl::FullyConnected{}, {1, 2, 1, 2}, {Tensor::of<float>({1, 2}, {1, 10})});

  EXPECT_THAT(graph.shape(graph.outputs()[0].value), ElementsAre(2, 1));
  EXPECT_THAT(runFloat(graph, {1, 2, 3, 4}), ElementsAre(21, 43));
}

TEST(TflOperators, AnAverageDoesNotCountThePadding) {
  const Graph graph = graphOfOne(
      tfl::Pool2D{Builtin::AVERAGE_POOL_2D, tfl::Padding::Same, {1, 1}, {1, 3}}, {1, 1, 3, 1});

  EXPECT_THAT(runFloat(graph, {2, 4, 12}), ElementsAre(FloatEq(3), FloatEq(6), FloatEq(8)));
}

TEST(TflOperators, StridedSliceResolvesMasksAndNegativeIndices) {
  const tfl::StridedSlice op{.beginMask = 0b10, .endMask = 0b10, .shrinkAxisMask = 0b01};
  const Graph graph =
      graphOfOne(op, {2, 3}, {int32List({-1, 0}), int32List({0, 0}), int32List({1, -1})});

  EXPECT_THAT(graph.shape(graph.outputs()[0].value), ElementsAre(3));
  EXPECT_THAT(runFloat(graph, {1, 2, 3, 4, 5, 6}), ElementsAre(6, 5, 4));
}

TEST(TflOperators, OnlySymmetricMirroringRepeatsTheEdge) {
  const Tensor amounts = Tensor::of<int32_t>({1, 2}, {2, 1});

  EXPECT_THAT(runFloat(graphOfOne(tfl::MirrorPad{false}, {3}, {amounts}), {1, 2, 3}),
              ElementsAre(3, 2, 1, 2, 3, 2));
  EXPECT_THAT(runFloat(graphOfOne(tfl::MirrorPad{true}, {3}, {amounts}), {1, 2, 3}),
              ElementsAre(2, 1, 1, 2, 3, 3));
}

TEST(TflOperators, FloorModHasTheDivisorsSign) {
  const Graph graph =
      graphOfOne(tfl::Binary{Builtin::FLOOR_MOD}, {3}, {Tensor::list<float>({3, -3, 3})});

  EXPECT_THAT(runFloat(graph, {-4, 4, -6}), ElementsAre(2, -2, 0));
}

TEST(TflOperators, DepthToSpaceFillsEachBlockRowByRow) {
  const Graph graph = graphOfOne(tfl::BlockMove{Builtin::DEPTH_TO_SPACE, 2}, {1, 1, 2, 4});

  EXPECT_THAT(runFloat(graph, {1, 2, 3, 4, 5, 6, 7, 8}), ElementsAre(1, 2, 5, 6, 3, 4, 7, 8));
}

TEST(TflOperators, RefuseOperandsThatDoNotFit) {
  const Tensor filter(ElementType::Float32, {1, 1, 1, 2});

  EXPECT_THAT(refusalOf(tfl::Conv2D{}, {1, 2, 2, 3}, {filter}), HasSubstr("3 channels"));
  EXPECT_THAT(refusalOf(tfl::Conv2D{.strides = {0, 1}}, {1, 2, 2, 2}, {filter}),
              HasSubstr("strides are 0, 1"));
  EXPECT_THAT(refusalOf(tfl::Conv2D{}, {1, 2, 2, 2}, {}), HasSubstr("expected 2 to 3"));
  EXPECT_THAT(refusalOf(tfl::Reshape{}, {6}, {int32List({4, -1})}), HasSubstr("Cannot reshape"));
  EXPECT_THAT(refusalOf(tfl::Transpose{}, {2, 3}, {int32List({1, 1})}),
              HasSubstr("not a permutation"));
}

TEST(TflOperators, OnlyOperatorsWithAStructHaveABuiltin) {
  EXPECT_EQ(tfl::builtinOf(tfl::Unary{Builtin::TANH}), Builtin::TANH);
  EXPECT_EQ(tfl::builtinOf(tfl::Opaque{"TANH"}), std::nullopt);
  EXPECT_EQ(tfl::builtinOf(OnnxOp{"Tanh"}), std::nullopt);
}

TEST(TflSupport, LitertRunsEveryBuiltinOnFloatsBoolsOrSizes) {
  for (const Builtin builtin : tfl::allBuiltins()) {
    EXPECT_TRUE(tfl::hasFloatKernel(tfl::litert(), builtin) ||
                tfl::hasKernel(tfl::litert(), builtin, {ElementType::Bool}) ||
                tfl::hasKernel(tfl::litert(), builtin, {ElementType::Int32}) ||
                builtin == Builtin::DEQUANTIZE || builtin == Builtin::CUSTOM)
        << tfl::nameOf(builtin);
  }
}

TEST(TflSupport, NamesTheLimitThatIsExceeded) {
  const Value wide{.type = {ElementType::Float32, {1, 1, 1, 1, 1}}};

  EXPECT_EQ(errorOf(tfl::checkSupport(tfl::micro(), Builtin::STRIDED_SLICE, {&wide}, {&wide})),
            "TFLite Micro's STRIDED_SLICE takes at most 4 axes, not 5.");
  EXPECT_EQ(errorOf(tfl::checkSupport(tfl::micro(), Builtin::CONCATENATION, Operands(11, &wide),
                                      {&wide})),
            "TFLite Micro's CONCATENATION takes at most 10 inputs, not 11.");
}

}  // namespace

}  // namespace lowerdeck::test
