#include "core/quant/calibration.h"

#include <numeric>

#include "tests/support/int8.h"

namespace lowerdeck {
namespace {

using testing::HasSubstr;

Histogram histogramOf(const std::vector<float>& values) {
  return {values, std::ranges::min(values), std::ranges::max(values)};
}

TEST(Histogram, HasPowerOfTwoBinsWithAnEdgeAtZero) {
  const Histogram histogram = histogramOf({-0.5F, 0, 0.5F, 1200});
  EXPECT_EQ(histogram.binWidth(), 1);
  EXPECT_EQ(histogram.edge(0), -1);
  ASSERT_EQ(histogram.counts().size(), 1202U);
  EXPECT_EQ(histogram.counts()[0], 1);
  EXPECT_EQ(histogram.counts()[1], 2);
  EXPECT_EQ(histogram.zeros(), 1);
  EXPECT_EQ(histogram.counts().back(), 1);
  EXPECT_EQ(histogram.fractionOutside(0, 6), 0.5);
}

TEST(Histogram, MergingEqualsCountingEverythingAtOnce) {
  const std::vector<std::vector<float>> parts = {{0, 0}, {-1e-20F, 3e-3F}, {-700, 2}, {900}};
  Histogram merged;
  std::vector<float> all;
  for (const std::vector<float>& part : parts) {
    merged.merge(histogramOf(part));
    all.insert(all.end(), part.begin(), part.end());
  }
  EXPECT_EQ(merged.binWidth(), 1);
  EXPECT_EQ(merged.zeros(), 2);
  EXPECT_EQ(merged.edge(0), -700);
  EXPECT_EQ(merged.counts(), histogramOf(all).counts());
}

Graph squareRootOfSum() {
  return test::liftOnnxText("g (float[1,2] x) => (float[1,2] y) { s = Add(x, x) y = Sqrt(s) }");
}

TEST(Calibrate, MeasuresEveryValueOverAllSamples) {
  const Graph graph = squareRootOfSum();
  for (const int threads : {1, 4}) {
    const Calibration calibration =
        test::must(test::calibrateOn(graph, {{2, 8}, {0.5F, 3}, {18, 1}}, threads));
    EXPECT_EQ(calibration.sampleCount, 3);
    const auto rangeOf = [&](ValueId id) {
      return std::pair(calibration.find(id)->min, calibration.find(id)->max);
    };
    EXPECT_EQ(rangeOf(graph.inputs()[0].value), std::pair(0.5F, 18.0F));
    EXPECT_EQ(rangeOf(test::nodeNamed(graph, "s").output()), std::pair(1.0F, 36.0F));
    EXPECT_EQ(rangeOf(graph.outputs()[0].value), std::pair(1.0F, 6.0F));
    EXPECT_THAT(calibration.find(graph.inputs()[0].value)->channels,
                testing::ElementsAre(RealRange{0.5F, 18}, RealRange{1, 8}));
    const Ints& counts = calibration.find(graph.outputs()[0].value)->histogram.counts();
    EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 6);
  }
}

TEST(Calibrate, NamesTheSampleAndTheLayerOfANaN) {
  const std::string error = test::errorOf(test::calibrateOn(squareRootOfSum(), {{1, 2}, {1, -2}}));
  EXPECT_THAT(error, HasSubstr("samples.npy[1]"));
  EXPECT_THAT(error, HasSubstr("1 of the 2 values of layer 'y' are NaN or infinite"));
}

}  // namespace
}  // namespace lowerdeck
