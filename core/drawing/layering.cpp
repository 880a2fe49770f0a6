#include "core/drawing/layering.h"

#include <limits>
#include <utility>

#include "core/drawing/groups.h"

namespace lowerdeck::drawing {
namespace {

using Successors = Groups<int>;

// Depth-first finishing order: every edge that closes no cycle leads to an earlier entry.
std::vector<int> finishingOrder(const Successors& successors) {
  std::vector<int> finished;
  std::vector<bool> seen(successors.count());
  std::vector<std::pair<int, size_t>> stack;
  const auto visit = [&](int box) {
    if (!seen[box]) stack.emplace_back(box, 0);
    seen[box] = true;
  };
  for (int root = 0; root < successors.count(); ++root) {
    visit(root);
    while (!stack.empty()) {
      auto& [box, next] = stack.back();
      if (next < successors[box].size()) {
        visit(successors[box][next++]);
      } else {
        finished.push_back(box);
        stack.pop_back();
      }
    }
  }
  return finished;
}

Successors withoutCycles(std::span<const Edge> edges, const std::vector<int>& finished) {
  std::vector<int> time(finished.size());
  for (int i = 0; i < std::ssize(finished); ++i) time[finished[i]] = i;
  Successors::Entries descents;
  descents.reserve(edges.size());
  for (const Edge& edge : edges) {
    if (time[edge.from] > time[edge.to]) descents.emplace_back(edge.from, edge.to);
    if (time[edge.from] < time[edge.to]) descents.emplace_back(edge.to, edge.from);
  }
  return {static_cast<int>(finished.size()), descents};
}

}  // namespace

std::vector<int> assignRows(int boxCount, std::span<const Edge> edges) {
  Successors::Entries ends;
  ends.reserve(edges.size());
  for (const Edge& edge : edges) ends.emplace_back(edge.from, edge.to);
  const std::vector<int> finished = finishingOrder({boxCount, ends});
  const Successors successors = withoutCycles(edges, finished);

  std::vector<int> rows(boxCount);
  for (int i = boxCount - 1; i >= 0; --i) {
    const int box = finished[i];
    for (const int next : successors[box]) rows[next] = std::max(rows[next], rows[box] + 1);
  }
  for (const int box : finished) {
    if (successors[box].empty()) continue;
    rows[box] = std::numeric_limits<int>::max();
    for (const int next : successors[box]) rows[box] = std::min(rows[box], rows[next] - 1);
  }
  return rows;
}

}  // namespace lowerdeck::drawing
