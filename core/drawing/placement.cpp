#include "core/drawing/placement.h"

#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "core/drawing/rank_set.h"

namespace lowerdeck::drawing {
namespace {

constexpr double kBoxSpacing = 28;
constexpr double kLaneSpacing = 16;
constexpr double kLaneToBoxSpacing = 32;
constexpr int kRelaxations = 16;

// Strands with one x. It is named after its top strand.
struct Column {
  struct Limit {
    int column;
    double distance;
  };
  std::vector<Limit> left;
  std::vector<Limit> right;
  std::vector<int> wiredTo;
  double mass = 0.1;  // About its number of boxes.
  double x = 0;
};

// Joins the strands below a gap to the columns above it. `passing` holds the lanes that cross it.
void alignAcross(const Weave& weave, const Order& order, int gap, const RankSet& passing,
                 std::vector<int>& columnOf) {
  std::vector<Wire> wires = weave.gaps[gap];
  std::ranges::stable_sort(wires, {}, [&](const Wire& wire) {
    return std::tuple(-wire.priority, weave.isLane(wire.upper) || weave.isLane(wire.lower));
  });
  std::map<int, int> straight;  // From upper rank to lower rank; both increase.
  for (const Wire& wire : wires) {
    const int upper = order.ranks[wire.upper];
    const int lower = order.ranks[wire.lower];
    if (weave.strands[wire.upper].last > gap || passing.countBetween(upper, lower) > 0) continue;
    const auto next = straight.lower_bound(upper);
    if (next != straight.end() && (next->first == upper || next->second <= lower)) continue;
    if (next != straight.begin() && std::prev(next)->second >= lower) continue;
    straight.emplace(upper, lower);
    columnOf[wire.lower] = columnOf[wire.upper];
  }
}

// Gives each strand's column, and notes its neighbours.
std::vector<int> formColumns(const Weave& weave, const Order& order, Placement& placement) {
  std::vector<int> columnOf(weave.strandCount());
  std::iota(columnOf.begin(), columnOf.end(), 0);
  const auto strandAt = [&](int rank) { return rank < 0 ? -1 : order.strands[rank]; };
  RankSet present(weave.strandCount());
  for (int row = 0; row < weave.rowCount(); ++row) {
    for (const int strand : weave.starting[row]) present.insert(order.ranks[strand]);
    for (const int strand : weave.starting[row]) {
      placement.leftNeighbour[strand] = strandAt(present.below(order.ranks[strand]));
      placement.rightNeighbour[strand] = strandAt(present.above(order.ranks[strand]));
    }
    for (const int strand : weave.ending[row]) present.erase(order.ranks[strand]);
    alignAcross(weave, order, row, present, columnOf);
  }
  return columnOf;
}

double distanceBetween(const Weave& weave, int left, int right) {
  const double spacing = weave.isLane(left) != weave.isLane(right) ? kLaneToBoxSpacing
                         : weave.isLane(left)                      ? kLaneSpacing
                                                                   : kBoxSpacing;
  return std::ceil(weave.strands[left].right + spacing + weave.strands[right].left);
}

std::vector<Column> linkColumns(const Weave& weave, const Placement& placement,
                                const std::vector<int>& columnOf) {
  std::vector<Column> columns(weave.strandCount());
  const auto separate = [&](int left, int right) {
    if (left < 0 || right < 0) return;
    const double distance = distanceBetween(weave, left, right);
    columns[columnOf[left]].right.push_back({columnOf[right], distance});
    columns[columnOf[right]].left.push_back({columnOf[left], distance});
  };
  for (int strand = 0; strand < weave.strandCount(); ++strand) {
    separate(placement.leftNeighbour[strand], strand);
    separate(strand, placement.rightNeighbour[strand]);
    if (!weave.isLane(strand)) ++columns[columnOf[strand]].mass;
  }
  for (const std::vector<Wire>& wires : weave.gaps) {
    for (const Wire& wire : wires) {
      const int upper = columnOf[wire.upper];
      const int lower = columnOf[wire.lower];
      if (upper == lower) continue;
      columns[upper].wiredTo.push_back(lower);
      columns[lower].wiredTo.push_back(upper);
    }
  }
  return columns;
}

// Pushes every column as far left as it goes, and lists them from left to right.
std::vector<int> packLeft(std::vector<Column>& columns) {
  std::vector<size_t> waiting(columns.size());
  std::vector<int> packed;
  for (int i = 0; i < std::ssize(columns); ++i) {
    waiting[i] = columns[i].left.size();
    if (waiting[i] == 0) packed.push_back(i);
  }
  for (size_t i = 0; i < packed.size(); ++i) {
    const Column& column = columns[packed[i]];
    for (const auto [next, distance] : column.right) {
      columns[next].x = std::max(columns[next].x, column.x + distance);
      if (--waiting[next] == 0) packed.push_back(next);
    }
  }
  return packed;
}

// Heavy columns pull hardest, so side branches gather at the main path and not around each other.
void moveTowardsWires(const std::vector<Column>& columns, Column& column) {
  if (column.wiredTo.empty()) return;
  double sum = 0;
  double mass = 0;
  for (const int other : column.wiredTo) {
    sum += columns[other].mass * columns[other].x;
    mass += columns[other].mass;
  }
  double x = std::round(sum / mass);
  for (const auto [other, distance] : column.left) x = std::max(x, columns[other].x + distance);
  for (const auto [other, distance] : column.right) x = std::min(x, columns[other].x - distance);
  column.x = x;
}

}  // namespace

Placement placeStrands(const Weave& weave, const Order& order) {
  Placement placement;
  placement.leftNeighbour.resize(weave.strandCount());
  placement.rightNeighbour.resize(weave.strandCount());
  const std::vector<int> columnOf = formColumns(weave, order, placement);
  std::vector<Column> columns = linkColumns(weave, placement, columnOf);
  std::vector<int> turns = packLeft(columns);
  for (int round = 0; round < kRelaxations; ++round) {
    std::ranges::reverse(turns);
    for (const int column : turns) moveTowardsWires(columns, columns[column]);
  }
  for (const int column : columnOf) placement.x.push_back(columns[column].x);
  return placement;
}

}  // namespace lowerdeck::drawing
