#include "core/drawing/spatial_index.h"

#include <gmock/gmock.h>

#include "tests/core/drawing/diagrams.h"

namespace lowerdeck::drawing::test {
namespace {

Rect randomRect(std::mt19937& random) {
  const double left = between(random, -500, 500);
  const double top = between(random, 0, 20'000);
  const int tallest = between(random, 0, 20) == 0 ? 20'000 : 200;
  return {left, top, left + between(random, 0, 300), top + between(random, 0, tallest)};
}

TEST(SpatialIndex, FindsWhatAFullScanFinds) {
  std::mt19937 random(1);
  for (const int count : {0, 1, 16, 17, 1000}) {
    std::vector<Rect> rects(count);
    for (Rect& rect : rects) rect = randomRect(random);
    const SpatialIndex index(rects);

    for (int query = 0; query < 50; ++query) {
      const Rect area = randomRect(random);
      std::vector<int> expected;
      for (int i = 0; i < count; ++i) {
        if (rects[i].touches(area)) expected.push_back(i);
      }
      EXPECT_THAT(index.find(area), testing::UnorderedElementsAreArray(expected));
    }
  }
}

}  // namespace
}  // namespace lowerdeck::drawing::test
