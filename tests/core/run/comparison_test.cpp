#include "core/measure/comparison/comparison.h"

#include <cmath>

#include "core/measure/comparison/comparison_outputs.h"
#include "core/project/evaluation.h"
#include "core/samples/arrays/npy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

class Comparing : public testing::Test {
 protected:
  std::filesystem::path save(const std::string& name, const Tensor& array) const {
    must(writeFileAtomically(folder_ / name, must(writeNpy(array))));
    return folder_ / name;
  }

  // Calibrated on 0..255, so that every scale is 1 and quantizing is rounding.
  Conversion twoCopies(const Tensor& samples, const Ints& labels) const {
    const Graph source = liftOnnxText(R"(
      g (float[1,2] x) => (float[1,2] y) <float[2,2] w = {1.0, 0.0, 0.0, 1.0}> {
        first = MatMul(x, w)
        y = MatMul(first, w)
      })");
    return must(convert(source,
                        {.quantize = Precision::Int8,
                         .calibration = save("c.npy", Tensor::of<float>({1, 2}, {0, 255})),
                         .samples = save("x.npy", samples),
                         .labels = save("y.npy", Tensor::list(labels))},
                        {}));
  }

  Conversion convolutions(Recipe recipe) const {
    const Graph source = liftOnnxText(R"(
      g (float[1,2,6,5] x, float[3,2,3,3] w_a, float[4,3,1,1] w_b) => (float[1,4,4,3] y) {
        a = Conv(x, w_a)
        y = Conv(a, w_b)
      })");
    recipe.calibration = save("c.npy", seededFloats({12, 2, 6, 5}, 3));
    return must(convert(source, recipe, {}));
  }

  ScratchFolder folder_;
};

TEST_F(Comparing, MatchesHandArithmetic) {
  // They round to (10, 10), where the first class wins, and (20, 4).
  const Conversion conversion =
      twoCopies(Tensor::of<float>({2, 2}, {9.75F, 10.25F, 20, 4.25F}), {1, 0});

  const Comparison comparison = must(evaluate(conversion, {})).comparison;

  const double sqnrDb =
      10 * std::log10((9.75 * 9.75 + 10.25 * 10.25 + 20 * 20 + 4.25 * 4.25) / (3 * 0.25 * 0.25));
  ASSERT_EQ(comparison.outputs.size(), 1);
  EXPECT_NEAR(comparison.outputs[0].sqnrDb, sqnrDb, 1e-3);
  EXPECT_NEAR(comparison.outputs[0].largestDifference, 0.25, 1e-5);
  EXPECT_EQ(comparison.accuracy->floatTop1, 1);
  EXPECT_EQ(comparison.accuracy->convertedTop1, 0.5);
  EXPECT_TRUE(comparison.answers[0].changed());
  EXPECT_EQ(comparison.changedAnswers(), 1);
  ASSERT_EQ(comparison.layers.size(), 2);
  EXPECT_THAT(comparison.layers[0].sources, testing::ElementsAre("first"));
  EXPECT_NEAR(comparison.layers[1].localSqnrDb, sqnrDb, 1e-3);
  EXPECT_NEAR(comparison.layers[1].accumulatedSqnrDb, sqnrDb, 1e-3);
}

TEST_F(Comparing, TellsOfTheFirstSampleAtOnce) {
  const Conversion conversion =
      twoCopies(Tensor::of<float>({2, 2}, {9.75F, 10.25F, 20, 4.25F}), {1, 0});
  std::vector<Comparison> told;

  must(evaluate(conversion, {}, nullptr, [&](const Comparison& part) { told.push_back(part); }));

  ASSERT_EQ(told.size(), 1);
  EXPECT_EQ(told[0].sampleCount, 1);
  EXPECT_NEAR(told[0].worstSqnrDb(),
              10 * std::log10((9.75 * 9.75 + 10.25 * 10.25) / (2 * 0.25 * 0.25)), 1e-3);
  EXPECT_EQ(told[0].accuracy->convertedTop1, 0);
}

TEST_F(Comparing, LocalErrorLeavesOutWhatEarlierLayersLost) {
  // The input rounds to whole numbers, which loses all of (0.25, 0). The first layer takes the
  // difference, which calibration saw only up to 1, so its output has fine steps.
  const Graph source = liftOnnxText(R"(
    g (float[1,2] x) => (float[1,1] y) <float[2,1] w = {1.0, -1.0}, float[1,1] one = {1.0}> {
      gap = MatMul(x, w)
      y = MatMul(gap, one)
    })");
  const Recipe recipe{.quantize = Precision::Int8,
                      .calibration = save("c.npy", Tensor::of<float>({2, 2}, {255, 254, 0, 0})),
                      .samples = save("x.npy", Tensor::of<float>({1, 2}, {0.25F, 0}))};

  const Comparison comparison = must(evaluate(must(convert(source, recipe, {})), {})).comparison;

  ASSERT_EQ(comparison.layers.size(), 2);
  EXPECT_NEAR(comparison.layers[0].localSqnrDb, 0, 1e-3);
  EXPECT_NEAR(comparison.layers[1].accumulatedSqnrDb, 0, 1e-3);
  EXPECT_NEAR(comparison.layers[1].localSqnrDb, 20 * std::log10(0.25 / (64 / 255.0 - 0.25)), 1e-2);
}

TEST_F(Comparing, ALabelBeyondTheClassesGivesANoteAndNoAccuracy) {
  const Comparison comparison =
      must(evaluate(twoCopies(Tensor::of<float>({2, 2}, {1, 2, 3, 4}), {1, 2}), {})).comparison;

  EXPECT_FALSE(comparison.accuracy);
  EXPECT_THAT(comparison.notes, testing::ElementsAre(testing::HasSubstr("x.npy[1] has label 2")));
}

TEST_F(Comparing, AFloatConversionDiffersOnlyByRounding) {
  const Comparison comparison = must(evaluate(convolutions({}), {})).comparison;

  EXPECT_GT(comparison.outputs[0].sqnrDb, 100);
  EXPECT_TRUE(comparison.answers.empty());
  ASSERT_EQ(comparison.layers.size(), 2);
  EXPECT_GT(comparison.layers[1].accumulatedSqnrDb, 100);
}

TEST_F(Comparing, TheSourceIsFedInputsThatBecameConstants) {
  const Graph source =
      liftOnnxText("g (float gain, float[1,3] x) => (float[1,3] y) { y = Mul(x, gain) }");
  const Recipe recipe{.passes = {.inputValues = {{"gain", 2}}},
                      .samples = save("x.npy", seededFloats({2, 3}, 1))};

  const Evaluation evaluation = must(evaluate(must(convert(source, recipe, {})), {}));

  EXPECT_EQ(evaluation.comparison.outputs[0].largestDifference, 0);
}

TEST_F(Comparing, NeitherThreadsNorPortTypesChangeTheFigures) {
  const Comparison one =
      must(evaluate(convolutions({.quantize = Precision::Int8}), {.threads = 1})).comparison;
  const Conversion codes = convolutions({.quantize = Precision::Int8, .ioType = IoType::Quantized});
  const Comparison eight = must(evaluate(codes, {.threads = 8})).comparison;

  EXPECT_GT(one.outputs[0].sqnrDb, 25);
  EXPECT_EQ(one.outputs[0].sqnrDb, eight.outputs[0].sqnrDb);
  EXPECT_EQ(one.layers.at(1).localSqnrDb, eight.layers.at(1).localSqnrDb);
}

std::vector<double> figuresOf(const Comparison& comparison) {
  std::vector<double> figures{comparison.outputs.at(0).sqnrDb};
  for (const LayerComparison& layer : comparison.layers) {
    figures.insert(figures.end(), {layer.localSqnrDb, layer.accumulatedSqnrDb});
  }
  return figures;
}

TEST_F(Comparing, AfterAChangeToOneLayerOnlyWhatDependsOnItRuns) {
  const Conversion before =
      convolutions({.quantize = Precision::Int8, .ioType = IoType::Quantized});
  Recipe recipe = before.recipe;
  recipe.quantization.layers["y"].scales = WeightScales::PerTensor;
  const Conversion after = must(convert(before.timeline.source(), recipe, {}));
  ResultCache kept;

  const Comparison first = must(evaluate(before, {}, &kept)).comparison;
  const Comparison second = must(evaluate(after, {}, &kept)).comparison;

  // Each of 12 samples runs two float graphs, and each of two layers alone and in its place.
  EXPECT_EQ(first.work.floatRuns, 12 * 2);
  EXPECT_EQ(first.work.nodeRuns, 12 * 4);
  EXPECT_EQ(second.work.floatRuns, 0);
  EXPECT_EQ(second.work.nodeRuns, 12 * 2);
  EXPECT_NE(figuresOf(second), figuresOf(first));
  EXPECT_EQ(figuresOf(second), figuresOf(must(evaluate(after, {})).comparison));
}

TEST_F(Comparing, KeptResultsStayWithinTheirBudget) {
  const Conversion conversion = convolutions({.quantize = Precision::Int8});
  ResultCache kept(20000);

  const Comparison first = must(evaluate(conversion, {}, &kept)).comparison;
  const Comparison second = must(evaluate(conversion, {}, &kept)).comparison;

  EXPECT_THAT(kept.bytes(), testing::AllOf(testing::Gt(10000), testing::Le(20000)));
  EXPECT_THAT(second.work.floatRuns, testing::AllOf(testing::Gt(0), testing::Lt(12)));
  EXPECT_EQ(figuresOf(second), figuresOf(first));
}

TEST_F(Comparing, KeptResultsAreNotTakenForOtherSamplesOrWeights) {
  const auto converted = [&](const std::string& slope, int64_t sampleCount) {
    const Graph source = liftOnnxText(
        "g (float[1,40] x) => (float[1,40] y) { y = LeakyRelu<alpha = " + slope + ">(x) }");
    const std::filesystem::path path = folder_ / "x.npy";
    if (sampleCount > 0) save("x.npy", seededFloats({sampleCount, 40}, sampleCount));
    return must(convert(source, {.quantize = Precision::Int8, .calibration = path}, {}));
  };
  ResultCache kept;
  must(evaluate(converted("0.25", 3), {}, &kept));

  for (const auto& [slope, sampleCount] : {std::pair("0.2500001", 0), {"0.2500001", 4}}) {
    const Conversion conversion = converted(slope, sampleCount);
    EXPECT_EQ(figuresOf(must(evaluate(conversion, {}, &kept)).comparison),
              figuresOf(must(evaluate(conversion, {})).comparison));
  }
}

TEST_F(Comparing, GivesOneLayersTensorsForOneSample) {
  const Conversion conversion = twoCopies(Tensor::of<float>({2, 2}, {1, 2, 9.75F, 4.25F}), {0, 0});
  const Evaluation evaluation = must(evaluate(conversion, {}));

  const LayerTensors tensors = must(layerTensors(comparedModels(conversion), evaluation.samples, 1,
                                                 evaluation.comparison.layers.at(0).node));

  EXPECT_THAT(tensors.reference.toFloats(), testing::ElementsAre(9.75F, 4.25F));
  EXPECT_THAT(tensors.converted.toFloats(), testing::ElementsAre(10, 4));
}

TEST(MeasureOutputs, FindsAnIntegerOutputAfterASplitOne) {
  const TensorType halves{ElementType::Int8, Shape{1}, QuantParams{{0.5F}, {0}}};
  const TensorType index{ElementType::Int32, Shape{1}};
  GraphParts parts;
  const auto addOutput = [&](const std::string& name, const TensorType& type) {
    const ValueId id = parts.ids.newValue();
    parts.values.push_back({.id = id, .name = name, .type = type});
    parts.outputs.push_back({.name = name, .value = id});
  };
  addOutput("y.0", halves);
  addOutput("y.1", halves);
  addOutput("best", index);
  parts.outputs[0].part = parts.outputs[1].part = OutputPart{"y", 0};
  const std::vector<Tensor> expected{Tensor::list<float>({2, 3.25F}), Tensor::list<int32_t>({1})};
  const std::vector<Tensor> actual{Tensor::list<int8_t>({4}), Tensor::list<int8_t>({6}),
                                   Tensor::list<int32_t>({1})};

  Tally tally;
  must(measureOutputs(Graph(std::move(parts)), std::vector<TensorMetric>(2), {}, expected, actual,
                      0, tally));

  ASSERT_EQ(tally.outputs.size(), 2);
  EXPECT_EQ(tally.outputs[0].whole.largest, 0.25);  // 6 * 0.5 against 3.25
  EXPECT_EQ(tally.outputs[1].whole.largest, 0);
}

}  // namespace
}  // namespace lowerdeck::test
