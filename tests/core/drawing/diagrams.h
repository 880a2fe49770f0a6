#pragma once

#include <gtest/gtest.h>

#include <random>

#include "core/drawing/history_layout.h"

namespace lowerdeck::drawing::test {

inline constexpr Box kBox{176, 48, 80};

inline Diagram uniformDiagram(int boxCount, std::vector<Edge> edges) {
  return {std::vector<Box>(boxCount, kBox), std::move(edges)};
}

// Blocks of three boxes with a skip edge around the first two. Box 0 is the input.
inline Diagram residualDiagram(int blocks) {
  Diagram diagram = uniformDiagram(1 + 3 * blocks, {});
  for (int i = 0; i < 3 * blocks; ++i) {
    diagram.edges.push_back({i, i + 1});
    if (i % 3 == 0) diagram.edges.push_back({i, i + 3});
  }
  return diagram;
}

inline int between(std::mt19937& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

// Mostly short edges and a few long ones, between boxes of many sizes.
inline Diagram randomDiagram(std::mt19937& random, bool cycles) {
  Diagram diagram;
  const int count = between(random, 1, 40);
  for (int box = 0; box < count; ++box) {
    diagram.boxes.push_back({1.0 * between(random, 30, 240), 1.0 * between(random, 24, 110),
                             1.0 * between(random, 0, 150), between(random, -1, 2)});
    for (int inputs = box == 0 ? 0 : between(random, 0, 3); inputs > 0; --inputs) {
      const int nearest = between(random, 0, 3) == 0 ? 0 : std::max(0, box - 4);
      const int from = between(random, nearest, cycles ? count - 1 : box - 1);
      diagram.edges.push_back({from, box, between(random, 0, 5) / 4});
    }
  }
  return diagram;
}

inline History randomHistory(std::mt19937& random, bool cycles, int states) {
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

inline Rect inset(const Rect& rect, double by) {
  return {rect.left + by, rect.top + by, rect.right - by, rect.bottom - by};
}

// Which side of the line from a to b a point is on.
inline double turn(Point a, Point b, Point point) {
  return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

inline bool runsThrough(const Route& route, const Rect& rect) {
  const Rect inner = inset(rect, 0.5);
  for (size_t i = 1; i < route.points.size(); ++i) {
    const Point a = route.points[i - 1];
    const Point b = route.points[i];
    if (!Rect::at(a).united(Rect::at(b)).touches(inner)) continue;
    const auto [low, high] = std::minmax(
        {turn(a, b, {inner.left, inner.top}), turn(a, b, {inner.right, inner.top}),
         turn(a, b, {inner.left, inner.bottom}), turn(a, b, {inner.right, inner.bottom})});
    if (low <= 0 && high >= 0) return true;
  }
  return false;
}

inline bool isOnOutline(Point point, const Rect& rect) {
  return inset(rect, -0.01).touches(Rect::at(point)) && !inset(rect, 0.01).touches(Rect::at(point));
}

// What every drawing must satisfy among the boxes and edges that exist in a state.
inline void expectReadable(const History& history, const Drawing& drawing, int64_t state) {
  std::vector<Rect> boxes;
  for (size_t i = 0; i < drawing.boxes.size(); ++i) {
    if (!history.boxLives[i].contains(state)) continue;
    EXPECT_GE(drawing.boxes[i].width(), history.diagram.boxes[i].width);
    EXPECT_GE(drawing.boxes[i].height(), history.diagram.boxes[i].height);
    for (const Rect& other : boxes) EXPECT_FALSE(other.touches(drawing.boxes[i])) << "box " << i;
    boxes.push_back(drawing.boxes[i]);
  }
  for (size_t i = 0; i < drawing.routes.size(); ++i) {
    const Edge& edge = history.diagram.edges[i];
    if (!history.edgeLives[i].contains(state) || edge.from == edge.to) continue;
    const Route& route = drawing.routes[i];
    ASSERT_GE(route.points.size(), 2U);
    EXPECT_TRUE(isOnOutline(route.points.front(), drawing.boxes[edge.from])) << "edge " << i;
    EXPECT_TRUE(isOnOutline(route.points.back(), drawing.boxes[edge.to])) << "edge " << i;
    for (const Rect& box : boxes) EXPECT_FALSE(runsThrough(route, box)) << "edge " << i;
  }
}

inline History unchanging(const Diagram& diagram) {
  return {diagram, std::vector<Lifetime>(diagram.boxes.size()),
          std::vector<Lifetime>(diagram.edges.size())};
}

}  // namespace lowerdeck::drawing::test
