#include "core/drawing/squeeze.h"

#include "tests/core/drawing/diagrams.h"

namespace lowerdeck::drawing::test {
namespace {

Squeeze squeezeFor(const History& history, const Drawing& drawing, int64_t state) {
  std::vector<bool> open(drawing.bandTops.size() - 1);
  for (const BandUse& use : bandUsesOf(history, drawing)) {
    if (use.life.contains(state)) open[use.band] = true;
  }
  return {drawing, open};
}

// A chain of four boxes, whose middle two are gone in state 1.
History shrinkingChain() {
  return {uniformDiagram(4, {{0, 1}, {1, 2}, {2, 3}, {0, 3}}),
          {{}, {0, 1}, {0, 1}, {}},
          {{0, 1}, {0, 1}, {0, 1}, {1}}};
}

constexpr double kPitch = kBox.height + kLabelBand + kArrowRoom;

TEST(Squeeze, EmptyRowsCloseAndTheOthersKeepTheirHeight) {
  const History history = shrinkingChain();
  const Drawing drawing = layOutHistory(history);

  const Squeeze squeeze = squeezeFor(history, drawing, 1);

  EXPECT_EQ(squeeze.apply(drawing.boxes[3]).top, kPitch);
  EXPECT_EQ(squeeze.apply(drawing.boxes[3]).height(), kBox.height);
  EXPECT_EQ(squeeze.topOfRow(3), kPitch);
  for (const double y : {-50.0, 20.0, 100.0, 900.0}) {
    EXPECT_DOUBLE_EQ(squeeze.apply(squeeze.undo(y)), y);
  }
}

TEST(Squeeze, RowsSlideFromOneStateToTheNext) {
  const History history = shrinkingChain();
  const Drawing drawing = layOutHistory(history);

  const Squeeze halfway =
      squeezeFor(history, drawing, 0).towards(squeezeFor(history, drawing, 1), 0.5);

  EXPECT_EQ(halfway.topOfRow(3), 2 * kPitch);
}

TEST(Squeeze, EveryStateOfARandomHistoryStaysReadable) {
  constexpr int kStates = 4;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const History history = randomHistory(random, /*cycles=*/seed % 3 == 0, kStates);
    const Drawing whole = layOutHistory(history);

    for (int state = 0; state < kStates; ++state) {
      const Squeeze squeeze = squeezeFor(history, whole, state);
      Drawing drawing = whole;
      for (Rect& box : drawing.boxes) box = squeeze.apply(box);
      for (Route& route : drawing.routes) {
        for (Point& point : route.points) point = squeeze.apply(point);
      }
      expectReadable(history, drawing, state);
    }
  }
}

}  // namespace
}  // namespace lowerdeck::drawing::test
