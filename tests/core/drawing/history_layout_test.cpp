#include "core/drawing/history_layout.h"

#include "tests/core/drawing/diagrams.h"

namespace lowerdeck::drawing::test {
namespace {

constexpr Lifetime kAlways{};
constexpr Lifetime kBefore{0, 1};
constexpr Lifetime kAfter{1};

TEST(HistoryLayout, AnEdgeRunsStraightThroughTheBoxThatItReplaces) {
  const History history{uniformDiagram(3, {{0, 1}, {1, 2}, {0, 2}}),
                        {kAlways, kBefore, kAlways},
                        {kBefore, kBefore, kAfter}};

  const Drawing drawing = layOutHistory(history);

  const double x = drawing.boxes[1].centre().x;
  EXPECT_EQ(drawing.routes[2].points,
            (std::vector<Point>{{x, drawing.boxes[0].bottom}, {x, drawing.boxes[2].top}}));
}

TEST(HistoryLayout, ABoxTakesThePlaceOfTheOneThatItReplaces) {
  const History history{uniformDiagram(4, {{0, 1}, {1, 2}, {0, 3}, {3, 2}}),
                        {kAlways, kBefore, kAlways, kAfter},
                        {kBefore, kBefore, kAfter, kAfter}};

  const Drawing drawing = layOutHistory(history);

  EXPECT_EQ(drawing.boxes[3], drawing.boxes[1]);
}

TEST(HistoryLayout, ABranchThatGoesAwayStandsAside) {
  const History history{uniformDiagram(4, {{0, 1}, {1, 2}, {2, 3}, {0, 3}}),
                        {kAlways, kBefore, kBefore, kAlways},
                        {kBefore, kBefore, kBefore, kAlways}};

  EXPECT_EQ(layOutHistory(history).routes[3].points.size(), 2U);
}

TEST(HistoryLayout, TwoBoxesMaySwapTheirOrder) {
  const History history{uniformDiagram(4, {{0, 1}, {1, 2}, {2, 3}, {0, 2}, {2, 1}, {1, 3}}),
                        std::vector(4, kAlways),
                        {kBefore, kBefore, kBefore, kAfter, kAfter, kAfter}};

  const Drawing drawing = layOutHistory(history);

  expectReadable(history, drawing, 0);
  expectReadable(history, drawing, 1);
}

TEST(HistoryLayout, EveryStateOfARandomHistoryIsReadable) {
  constexpr int kStates = 4;
  for (uint32_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const History history = randomHistory(random, /*cycles=*/seed % 3 == 0, kStates);

    const Drawing drawing = layOutHistory(history);

    for (int state = 0; state < kStates; ++state) expectReadable(history, drawing, state);
  }
}

}  // namespace
}  // namespace lowerdeck::drawing::test
