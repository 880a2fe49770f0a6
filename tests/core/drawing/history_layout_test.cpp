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

History randomHistory(std::mt19937& random, bool cycles, int states) {
  History history{randomDiagram(random, cycles)};
  for (size_t i = 0; i < history.diagram.boxes.size(); ++i) {
    const int begin = std::max(0, between(random, -states, states - 1));
    const int end = between(random, begin + 1, 2 * states);
    history.boxLives.push_back({begin, end < states ? end : Lifetime::kForever});
  }
  const std::vector<Lifetime>& lives = history.boxLives;
  std::erase_if(history.diagram.edges,
                [&](const Edge& edge) { return !lives[edge.from].overlaps(lives[edge.to]); });
  for (const Edge& edge : history.diagram.edges) {
    const int64_t begin = std::max(lives[edge.from].begin, lives[edge.to].begin);
    const int64_t end = std::min(lives[edge.from].end, lives[edge.to].end);
    history.edgeLives.push_back({std::min(begin + between(random, 0, 2), end - 1), end});
  }
  return history;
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
