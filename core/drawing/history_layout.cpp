#include "core/drawing/history_layout.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/drawing/bypasses.h"
#include "core/drawing/groups.h"
#include "core/drawing/routing.h"

namespace lowerdeck::drawing {
namespace {

// Paths of boxes that last are drawn straight, and those of passing boxes step aside.
constexpr int kLastingWeight = 100;
constexpr int kPassingWeight = -1;

// For each box, the one that ends as it begins and that fed the same reader; or -1.
std::vector<int> findForerunners(const History& history) {
  const std::vector<Edge>& edges = history.diagram.edges;
  std::multimap<std::pair<int, int64_t>, int> lost;  // By reader and state.
  for (const Edge& edge : edges) {
    const int64_t end = history.boxLives[edge.from].end;
    if (end != Lifetime::kForever) lost.emplace(std::pair(edge.to, end), edge.from);
  }
  std::vector<int> forerunners(history.boxLives.size(), -1);
  std::vector<bool> succeeded(history.boxLives.size());
  for (const Edge& edge : edges) {
    auto [next, end] = lost.equal_range({edge.to, history.boxLives[edge.from].begin});
    for (; next != end && forerunners[edge.from] < 0; next = lost.erase(next)) {
      if (succeeded[next->second]) continue;
      succeeded[next->second] = true;
      forerunners[edge.from] = next->second;
    }
  }
  return forerunners;
}

struct Places {
  std::vector<int> ofBox;
  std::vector<Box> sizes;
  std::vector<Lifetime> lives;
};

Places sharePlaces(const History& history) {
  const std::vector<int> forerunners = findForerunners(history);
  std::vector<int> byBirth(forerunners.size());
  std::iota(byBirth.begin(), byBirth.end(), 0);
  std::ranges::stable_sort(byBirth, {}, [&](int box) { return history.boxLives[box].begin; });

  Places places{.ofBox = std::vector<int>(forerunners.size())};
  for (const int i : byBirth) {
    const Lifetime& life = history.boxLives[i];
    if (forerunners[i] < 0) {
      places.ofBox[i] = static_cast<int>(places.sizes.size());
      places.sizes.emplace_back();
      places.lives.push_back(life);
    } else {
      places.ofBox[i] = places.ofBox[forerunners[i]];
    }
    const Box& box = history.diagram.boxes[i];
    Box& size = places.sizes[places.ofBox[i]];
    size = {std::max(size.width, box.width), std::max(size.height, box.height),
            std::max(size.labelWidth, box.labelWidth),
            life.end == Lifetime::kForever ? box.weight * kLastingWeight : kPassingWeight};
    places.lives[places.ofBox[i]].end = life.end;
  }
  return places;
}

// For each edge, the first that has the same ends.
std::vector<int> firstsOfEqualEdges(int placeCount, const std::vector<Edge>& edges) {
  Groups<int>::Entries entries(edges.size());
  for (int i = 0; i < std::ssize(edges); ++i) entries[i] = {edges[i].from, i};
  const Groups<int> leaving(placeCount, entries);
  const auto wayOf = [&](int edge) { return std::pair(edges[edge].to, edges[edge].port); };
  std::vector<int> firsts(edges.size());
  std::vector<int> sorted;
  for (int place = 0; place < placeCount; ++place) {
    sorted.assign(leaving[place].begin(), leaving[place].end());
    std::ranges::sort(sorted, {}, [&](int edge) { return std::pair(wayOf(edge), edge); });
    int first = -1;
    for (const int edge : sorted) {
      if (first < 0 || wayOf(first) != wayOf(edge)) first = edge;
      firsts[edge] = first;
    }
  }
  return firsts;
}

// Merges the edges that join the same two places. Gives each edge's link.
std::vector<int> mergeEdges(const History& history, const Places& places,
                            std::vector<Link>& links) {
  std::vector<Edge> edges = history.diagram.edges;
  for (Edge& edge : edges) edge = {places.ofBox[edge.from], places.ofBox[edge.to], edge.port};
  const std::vector<int> firsts = firstsOfEqualEdges(static_cast<int>(places.sizes.size()), edges);
  std::vector<int> linkOfEdge(edges.size());
  for (int i = 0; i < std::ssize(edges); ++i) {
    linkOfEdge[i] = firsts[i] == i ? static_cast<int>(links.size()) : linkOfEdge[firsts[i]];
    if (firsts[i] == i) links.push_back({edges[i]});
    links[linkOfEdge[i]].lives.push_back(history.edgeLives[i]);
  }
  return linkOfEdge;
}

Route joinRoutes(const std::vector<Route>& routes, const std::vector<int>& path) {
  Route joined = routes[path.front()];
  for (size_t i = 1; i < path.size(); ++i) {
    const std::vector<Point>& points = routes[path[i]].points;
    const Point entry = joined.points.back();
    const bool fromSide = entry.y == joined.points[joined.points.size() - 2].y;
    if (fromSide) joined.points.back().x = points.front().x;
    for (const Point point : points) extendRoute(joined, point);
  }
  return joined;
}

bool neverChanges(const History& history) {
  const auto isAsFirst = [&](const Lifetime& life) {
    return life.begin == history.boxLives[0].begin && life.end == history.boxLives[0].end;
  };
  return std::ranges::all_of(history.boxLives, isAsFirst) &&
         std::ranges::all_of(history.edgeLives, isAsFirst);
}

}  // namespace

Drawing layOutHistory(const History& history) {
  if (neverChanges(history)) return layOut(history.diagram);
  const Places places = sharePlaces(history);
  std::vector<Link> links;
  const std::vector<int> linkOfEdge = mergeEdges(history, places, links);
  Bypasses bypasses = findBypasses(places.lives, links);
  Drawing shared = layOut({places.sizes, std::move(bypasses.edges)});

  Drawing drawing{.rowTops = std::move(shared.rowTops),
                  .bandTops = std::move(shared.bandTops),
                  .bounds = shared.bounds};
  for (const int place : places.ofBox) {
    drawing.boxes.push_back(shared.boxes[place]);
    drawing.rowOfBox.push_back(shared.rowOfBox[place]);
  }
  for (const int link : linkOfEdge) {
    drawing.routes.push_back(joinRoutes(shared.routes, bypasses.paths[link]));
  }
  return drawing;
}

}  // namespace lowerdeck::drawing
