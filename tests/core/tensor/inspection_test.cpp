#include <cmath>
#include <limits>

#include "core/tensor/inspection/tensor_profile.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(AxisRange, IsReadAsNumPyReadsIt) {
  EXPECT_EQ(must(parseAxisRange(":", 10)), (AxisRange{0, 10}));
  EXPECT_EQ(must(parseAxisRange("", 10)), (AxisRange{0, 10}));
  EXPECT_EQ(must(parseAxisRange(" -1 ", 10)), (AxisRange{9, 1}));
  EXPECT_EQ(must(parseAxisRange("2:99", 10)), (AxisRange{2, 8}));
  EXPECT_EQ(must(parseAxisRange("-3:", 10)), (AxisRange{7, 3}));
  EXPECT_EQ(must(parseAxisRange("1::4", 10)), (AxisRange{1, 3, 4}));
  EXPECT_EQ(must(parseAxisRange(":", 0)), (AxisRange{0, 0}));
}

TEST(AxisRange, SaysWhatIsWrong) {
  EXPECT_THAT(errorOf(parseAxisRange("10", 10)), HasSubstr("the last is 9"));
  EXPECT_THAT(errorOf(parseAxisRange("5:5", 10)), HasSubstr("none of the 10"));
  EXPECT_THAT(errorOf(parseAxisRange("::0", 10)), HasSubstr("step"));
  for (const char* text : {"x", "1.5", "1:2:3:4", "99999999999999999999"})
    EXPECT_THAT(errorOf(parseAxisRange(text, 10)), HasSubstr("not an index"));
}

TEST(TensorSlice, KeepsTheScalesAndIndicesOfItsChannels) {
  const TensorSlice whole = TensorSlice::whole(Tensor::of<int8_t>({2, 3}, {1, 2, 3, 4, 5, 6}),
                                               QuantParams{{1, 10, 100}, {0, 0, 1}, 1});

  const TensorSlice part = whole.cut({{1, 1}, {0, 2, 2}});

  EXPECT_THAT(whole.reals(2, 3), ElementsAre(200, 4, 50));
  EXPECT_THAT(part.reals(0, 2), ElementsAre(4, 500));
  EXPECT_THAT(part.indexOf(1), ElementsAre(1, 2));
}

TEST(TensorProfile, CountsOnlyFiniteValues) {
  const float infinity = std::numeric_limits<float>::infinity();
  const TensorSlice slice = TensorSlice::whole(Tensor::list<float>({0, 0, 2, 6, infinity, NAN}));

  const TensorProfile profile = must(profileOf(slice, 3, {}));

  EXPECT_THAT(profile.counts, ElementsAre(2, 1, 1));
  EXPECT_EQ(profile.zeros, 2);
  EXPECT_EQ(profile.summary.notFinite, 2);
  EXPECT_DOUBLE_EQ(profile.deviation, std::sqrt(6.0));
}

TEST(TensorProfile, GivesEachBinAsManyIntegers) {
  const TensorSlice slice = TensorSlice::whole(Tensor::list<int32_t>({0, 1, 2, 3, 4, 5}));
  EXPECT_THAT(must(profileOf(slice, 4, {})).counts, ElementsAre(2, 2, 2));
}

TEST(TensorProfile, TakesEmptyAndUniformTensors) {
  const TensorSlice empty = TensorSlice::whole(Tensor(ElementType::Float32, {0, 3}));
  EXPECT_TRUE(must(profileOf(empty, 8, {})).counts.empty());
  EXPECT_TRUE(must(overviewOf(empty, 8, {})).values.empty());
  const TensorSlice huge = TensorSlice::whole(Tensor::list<float>({-3e38f, -3e38f}));
  EXPECT_THAT(must(profileOf(huge, 8, {})).counts, ElementsAre(2));
}

TEST(TensorOverview, KeepsALoneOutlierOfALargeTensor) {
  Tensor weights(ElementType::Float32, {1000, 700});
  weights.mutableData<float>()[655 * 700 + 75] = -9;

  const TensorOverview map = must(overviewOf(TensorSlice::whole(weights), 10, {}));

  ASSERT_EQ(map.values.size(), 100);
  EXPECT_EQ(map.values[61], -9);
  EXPECT_EQ(map.elements[61], 655 * 700 + 75);
  EXPECT_EQ(std::ranges::count(map.values, 0.0f), 99);
}

TEST(TensorChange, ComparesRealNumbers) {
  const TensorSlice before = TensorSlice::whole(Tensor::list<float>({1, 2.25f, 3}));
  const TensorSlice after =
      TensorSlice::whole(Tensor::list<int8_t>({2, 5, 6}), QuantParams{{0.5f}, {0}});

  EXPECT_EQ(must(changeBetween(before, after, {})).changed, 1);
  EXPECT_THAT(must(differenceOf(before, after, {})).toFloats(), ElementsAre(0, 0.25f, 0));
}

}  // namespace
}  // namespace lowerdeck::test
