#include "core/tensor/constant.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

class SmallCache : public testing::Test {
 protected:
  ~SmallCache() override { Constant::setCacheBudget(budget_); }

  // 4,000 bytes, so that the cache holds two.
  Constant counted(int64_t count = 1000) {
    return Constant::derived(ElementType::Float32, {count}, [this, count] {
      ++computations_;
      return seededFloats({count}, 1);
    });
  }

  int computations_ = 0;
  int64_t budget_ = Constant::setCacheBudget(9000);
};

TEST_F(SmallCache, DropsTheLeastRecentlyUsed) {
  const std::array<Constant, 3> constants{counted(), counted(), counted()};
  EXPECT_EQ(computations_, 0);
  Ints counts;
  for (const size_t index : {0, 1, 0, 2, 0, 1}) {
    constants[index].load();
    counts.push_back(computations_);
  }
  EXPECT_THAT(counts, ElementsAre(1, 2, 2, 3, 3, 4));
}

TEST_F(SmallCache, StillGivesWhatIsLargerThanItsBudget) {
  const Constant back = counted(6000).reshaped({2, 3000}).transposed({1, 0}).transposed({1, 0});
  EXPECT_EQ(back.load().toFloats(), seededFloats({6000}, 1).toFloats());
  EXPECT_EQ(back.load().shape(), (Shape{2, 3000}));
  EXPECT_EQ(computations_, 2);
}

TEST_F(SmallCache, ForgetsAConstantThatIsGone) {
  counted().load();
  counted().load();  // It is likely to have the first one's address.
  EXPECT_EQ(computations_, 2);
}

TEST_F(SmallCache, WeightsThatAreReadOnlyForTheirCodesDoNotPushThoseOut) {
  std::vector<Constant> codes(5);
  for (Constant& layer : codes) layer = counted(1500).castTo(ElementType::Int8);
  for (int pass = 0; pass < 3; ++pass) {
    for (const Constant& layer : codes) layer.load();
  }
  EXPECT_EQ(computations_, 5);
}

}  // namespace
}  // namespace lowerdeck::test
