#include "core/drawing/layout.h"

#include "tests/core/drawing/diagrams.h"

namespace lowerdeck::drawing::test {
namespace {

int crossingsIn(const Drawing& drawing) {
  std::vector<std::pair<Point, Point>> segments;
  for (const Route& route : drawing.routes) {
    for (size_t i = 1; i < route.points.size(); ++i) {
      segments.emplace_back(route.points[i - 1], route.points[i]);
    }
  }
  int crossings = 0;
  for (const auto& [a, b] : segments) {
    for (const auto& [c, d] : segments) {
      if (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0) ++crossings;
    }
  }
  return crossings / 2;
}

TEST(Layout, NothingGivesAnEmptyDrawing) { EXPECT_TRUE(layOut({}).boxes.empty()); }

TEST(Layout, ResidualBlocksHaveAStraightMainPathAndNoCrossing) {
  const Drawing drawing = layOut(residualDiagram(6));

  for (const Rect& box : drawing.boxes) EXPECT_EQ(box.left, drawing.boxes[0].left);
  EXPECT_EQ(crossingsIn(drawing), 0);
}

TEST(Layout, ASkipEdgeEntersFromTheSide) {
  const Drawing drawing = layOut(residualDiagram(1));

  const Rect& sum = drawing.boxes[3];
  EXPECT_EQ(drawing.routes[1].points.back(), (Point{sum.left, sum.top + kSideEntryDepth}));
}

TEST(Layout, AConstantStandsDirectlyAboveItsReader) {
  const Drawing drawing = layOut(uniformDiagram(5, {{0, 1}, {1, 2}, {2, 3}, {4, 3}}));

  EXPECT_EQ(drawing.rowOfBox, (std::vector{0, 1, 2, 3, 2}));
  EXPECT_EQ(drawing.boxes[3].left, drawing.boxes[0].left);
}

TEST(Layout, TwoConstantsStandOnEitherSideOfThePath) {
  const Drawing drawing = layOut(uniformDiagram(5, {{0, 1}, {1, 2}, {3, 2}, {4, 2}}));

  EXPECT_EQ(drawing.boxes[3].left - drawing.boxes[1].left,
            drawing.boxes[1].left - drawing.boxes[4].left);
}

// As in x -> Reshape(x, Shape(x)) -> ... -> Add(x), where the data skips the row of its shape.
TEST(Layout, AMainPathThatSkipsRowsStaysStraightBesideASkipEdge) {
  Diagram diagram = uniformDiagram(1 + 4 * 5, {});
  for (int x = 0; x < 4 * 5; x += 4) {
    for (int i = x; i < x + 4; ++i) diagram.edges.push_back({i, i + 1});
    diagram.edges.insert(diagram.edges.end(), {{x, x + 2}, {x, x + 4}});
    diagram.boxes[x + 1].weight = -1;
  }

  const Drawing drawing = layOut(diagram);

  for (size_t box = 0; box < diagram.boxes.size(); ++box) {
    EXPECT_EQ(drawing.boxes[box].left == drawing.boxes[0].left, box % 4 != 1) << "box " << box;
  }
  EXPECT_EQ(crossingsIn(drawing), 0);
}

TEST(Layout, NestedSkipEdgesDoNotCross) {
  Diagram diagram = uniformDiagram(12, {});
  for (int i = 0; i < 11; ++i) diagram.edges.push_back({i, i + 1});
  for (int i = 0; i < 5; ++i) diagram.edges.push_back({i, 11 - i});

  EXPECT_EQ(crossingsIn(layOut(diagram)), 0);
}

TEST(Layout, TreesDoNotCross) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Diagram diagram = uniformDiagram(30, {});
    for (int box = 1; box < 30; ++box) {
      const int parent = between(random, 0, box - 1);
      diagram.edges.push_back(seed % 2 == 0 ? Edge{parent, box} : Edge{box, parent});
    }
    EXPECT_EQ(crossingsIn(layOut(diagram)), 0) << "seed " << seed;
  }
}

TEST(Layout, OneTensorFeedingFiftyThousandBoxesStaysNarrow) {
  Diagram diagram = residualDiagram(17'000);
  const int mask = static_cast<int>(diagram.boxes.size());
  diagram.boxes.push_back(kBox);
  for (int box = 2; box < mask; box += 3) diagram.edges.push_back({mask, box});

  const Drawing drawing = layOut(diagram);

  EXPECT_LT(drawing.bounds.width(), 4 * kBox.width);
  for (const Route& route : drawing.routes) ASSERT_LE(route.points.size(), 6U);
}

TEST(Layout, RandomDiagramsAreReadable) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Diagram diagram = randomDiagram(random, /*cycles=*/seed % 3 == 0);

    expectReadable(unchanging(diagram), layOut(diagram), 0);
  }
}

TEST(Layout, EdgesRunDownwardsAndLeaveTheLabelsFree) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Drawing drawing = layOut(randomDiagram(random, /*cycles=*/false));

    for (const Route& route : drawing.routes) {
      EXPECT_TRUE(std::ranges::is_sorted(route.points, {}, &Point::y));
      if (route.labelRoom < 2) continue;
      const auto [x, y] = route.points.front();
      const Rect label{x, y, x + route.labelRoom, y + kLabelBand};
      for (const Route& other : drawing.routes) EXPECT_FALSE(runsThrough(other, label));
      for (const Rect& box : drawing.boxes) EXPECT_FALSE(box.touches(inset(label, 0.5)));
    }
  }
}

}  // namespace
}  // namespace lowerdeck::drawing::test
