#include <hwy/targets.h>

#include <cmath>

#include "core/quant/histogram.h"
#include "core/tensor/quantize.h"
#include "core/tensor/stored_difference.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

// The pattern often enough to fill several blocks and leave a rest.
template <class T>
Tensor repeated(const std::vector<T>& pattern, int times = 11) {
  std::vector<T> values;
  for (int i = 0; i < times; ++i) values.insert(values.end(), pattern.begin(), pattern.end());
  return Tensor::list(values);
}

class FloatLoops : public testing::TestWithParam<int64_t> {
 protected:
  FloatLoops() { hwy::SetSupportedTargetsForTest(GetParam() | HWY_STATIC_TARGET); }
  ~FloatLoops() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Targets, FloatLoops,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(FloatLoops, QuantizingRoundsTiesAwayFromZeroAndSaturates) {
  const Tensor values = repeated<float>({1, -1, 0.99999994F, 5, -4.9F, NAN, INFINITY, -1e30F, 0});

  EXPECT_EQ(quantize(values, ElementType::Int8, {{2}, {3}}).toInts(),
            repeated<int64_t>({4, 2, 3, 6, 1, 3, 127, -128, 3}).toInts());
  EXPECT_EQ(quantize(values, ElementType::UInt8, {{2}, {200}}).toInts(),
            repeated<int64_t>({201, 199, 200, 203, 198, 200, 255, 0, 200}).toInts());
  EXPECT_EQ(quantize(values, ElementType::Int16, {{2}, {0}}).toInts(),
            repeated<int64_t>({1, -1, 0, 3, -2, 0, 32767, -32768, 0}).toInts());
}

TEST_P(FloatLoops, ADifferenceHoldsTheReferenceWithinItsBounds) {
  // The codes stand for 1, -1 and 3; the reference counts as 1.5, -2 and 3.
  const Difference found =
      storedDifference(repeated<float>({1.5F, -7, 9}), -2, 3, repeated<int8_t>({3, -1, 7}),
                       {ElementType::Int8, {33}, QuantParams{{0.5F}, {1}}});

  EXPECT_EQ(found.signal, 11 * (2.25 + 4 + 9));
  EXPECT_EQ(found.noise, 11 * (0.25 + 1));
  EXPECT_EQ(found.largest, 1);
}

TEST_P(FloatLoops, ANaNOnOneSideIsAnInfiniteDifference) {
  const Tensor reference = repeated<float>({NAN, 1}, 16);
  const TensorType type{ElementType::Float32, {32}};

  EXPECT_EQ(storedDifference(reference, -2, 3, repeated<float>({0, 1}, 16), type).largest,
            INFINITY);
  EXPECT_EQ(storedDifference(reference, -2, 3, reference, type).largest, 0);
}

TEST_P(FloatLoops, AHistogramPutsEachValueBetweenItsEdges) {
  for (const float unit : {1.0F, 0x1p-140F, 0x1p+115F}) {
    for (const int times : {301, 5001}) {
      // 1,536 units need bins of one unit.
      const Tensor values =
          repeated<float>({-512 * unit, -unit / 4, 0, unit / 2, 1024 * unit}, times);
      const Histogram histogram(values.data<float>(), -512 * unit, 1024 * unit);

      std::vector<int64_t> expected(1537);
      expected[0] = expected[511] = expected[1536] = times;
      expected[512] = 2 * times;
      EXPECT_EQ(histogram.counts(), expected);
      EXPECT_EQ(histogram.zeros(), times);
    }
  }
}

}  // namespace
}  // namespace lowerdeck::test
