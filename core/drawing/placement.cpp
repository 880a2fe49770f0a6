#include "core/drawing/placement.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/drawing/rank_set.h"

namespace lowerdeck::drawing {
namespace {

constexpr double kBoxSpacing = 28;
constexpr double kLaneSpacing = 16;
constexpr double kLaneToBoxSpacing = 32;
constexpr int kRelaxations = 16;
constexpr double kSmallestJog = 200;  // A lane that can go straight on does not bend for less.

// Joins the strands below a gap to the columns above it.
class Aligner {
 public:
  Aligner(const Weave& weave, const Order& order) : weave_(weave), order_(order) {}

  // `passing` holds the lanes that cross the gap.
  void alignAcross(int gap, const RankSet& passing, std::vector<int>& columnOf) {
    wires_.clear();
    for (const Wire& wire : weave_.gaps[gap]) wires_.push_back(&wire);
    std::ranges::sort(wires_, {}, [this](const Wire* wire) {
      return std::tuple(-wire->priority, weave_.isLane(wire->upper) || weave_.isLane(wire->lower),
                        wire);
    });
    straight_.clear();
    for (const Wire* wire : wires_) {
      const int upper = order_.ranks[wire->upper];
      const int lower = order_.ranks[wire->lower];
      const Strand& above = weave_.strands[wire->upper];
      if (above.last > gap || above.next >= 0 || passing.countBetween(upper, lower) > 0) continue;
      const auto next = std::ranges::lower_bound(straight_, upper, {}, &std::pair<int, int>::first);
      if (next != straight_.end() && (next->first == upper || next->second <= lower)) continue;
      if (next != straight_.begin() && std::prev(next)->second >= lower) continue;
      straight_.emplace(next, upper, lower);
      columnOf[wire->lower] = columnOf[wire->upper];
    }
  }

 private:
  const Weave& weave_;
  const Order& order_;
  std::vector<const Wire*> wires_;
  std::vector<std::pair<int, int>> straight_;  // Upper and lower ranks; both increase.
};

// Gives each strand's column, and notes its neighbours.
std::vector<int> formColumns(const Weave& weave, const Order& order, Placement& placement) {
  std::vector<int> columnOf(weave.strandCount());
  std::iota(columnOf.begin(), columnOf.end(), 0);
  const auto strandAt = [&](int rank) { return rank < 0 ? -1 : order.strands[rank]; };
  RankSet present;
  Aligner aligner(weave, order);
  for (int row = 0; row < weave.rowCount(); ++row) {
    for (const int strand : weave.starting[row]) present.insert(order.ranks[strand]);
    for (const int strand : weave.starting[row]) {
      placement.leftNeighbour[strand] = strandAt(present.below(order.ranks[strand]));
      placement.rightNeighbour[strand] = strandAt(present.above(order.ranks[strand]));
    }
    for (const int strand : weave.ending[row]) present.erase(order.ranks[strand]);
    aligner.alignAcross(row, present, columnOf);
  }
  // Each was named after its top strand; numbering them from 0 keeps their tables small.
  std::vector<int> numbers(columnOf.size(), -1);
  int count = 0;
  for (int& column : columnOf) {
    if (numbers[column] < 0) numbers[column] = count++;
    column = numbers[column];
  }
  return columnOf;
}

double distanceBetween(const Weave& weave, int left, int right) {
  const double spacing = weave.isLane(left) != weave.isLane(right) ? kLaneToBoxSpacing
                         : weave.isLane(left)                      ? kLaneSpacing
                                                                   : kBoxSpacing;
  return std::ceil(weave.strands[left].right + spacing + weave.strands[right].left);
}

// A column is strands with one x.
class Columns {
 public:
  Columns(const Weave& weave, const Placement& placement, const std::vector<int>& columnOf)
      : x_(std::ranges::max(columnOf) + 1), mass_(x_.size(), 0.1) {
    Groups<Limit>::Entries limits;
    const auto separate = [&](int left, int right) {
      if (left < 0 || right < 0) return;
      limits.push_back({columnOf[left], {columnOf[right], distanceBetween(weave, left, right)}});
    };
    for (int strand = 0; strand < weave.strandCount(); ++strand) {
      separate(placement.leftNeighbour[strand], strand);
      separate(strand, placement.rightNeighbour[strand]);
      if (!weave.isLane(strand)) ++mass_[columnOf[strand]];
    }
    right_ = {count(), limits};
    for (auto& [column, limit] : limits) std::swap(column, limit.column);
    left_ = {count(), limits};

    Groups<int>::Entries wired;
    for (const Wire& wire : weave.gaps.all()) {
      const int upper = columnOf[wire.upper];
      const int lower = columnOf[wire.lower];
      if (weave.isJoint(wire)) {
        joints_.emplace_back(upper, lower);
      } else if (upper != lower) {
        wired.emplace_back(upper, lower);
        wired.emplace_back(lower, upper);
      }
    }
    wiredTo_ = {count(), wired};
    heaviest_ = static_cast<int>(std::ranges::max_element(mass_) - mass_.begin());
  }

  std::vector<double> place() && {
    std::vector<int> turns = packLeft();
    for (int round = 0; round < kRelaxations; ++round) {
      std::ranges::reverse(turns);
      for (const int column : turns) x_[column] = nearestFree(column, pullOn(column));
    }
    straightenJoints();
    return std::move(x_);
  }

 private:
  struct Limit {
    int column;
    double distance;
  };

  int count() const { return static_cast<int>(x_.size()); }

  // Pushes every column as far left as it goes, and lists them from left to right.
  std::vector<int> packLeft() {
    std::vector<size_t> waiting(count());
    std::vector<int> packed;
    for (int i = 0; i < count(); ++i) {
      waiting[i] = left_[i].size();
      if (waiting[i] == 0) packed.push_back(i);
    }
    for (size_t i = 0; i < packed.size(); ++i) {
      for (const auto [next, distance] : right_[packed[i]]) {
        x_[next] = std::max(x_[next], x_[packed[i]] + distance);
        if (--waiting[next] == 0) packed.push_back(next);
      }
    }
    return packed;
  }

  // Heavy columns pull hardest, so side branches gather at the main path and not around each other.
  double pullOn(int column) const {
    double sum = x_[heaviest_];
    double mass = 1;
    for (const int other : wiredTo_[column]) {
      sum += mass_[other] * x_[other];
      mass += mass_[other];
    }
    return std::round(sum / mass);
  }

  double nearestFree(int column, double x) const {
    for (const auto [other, distance] : left_[column]) x = std::max(x, x_[other] + distance);
    for (const auto [other, distance] : right_[column]) x = std::min(x, x_[other] - distance);
    return x;
  }

  // Moves a piece outwards into line with the next, which makes room for the piece inside it.
  void straightenJoints() {
    const auto offset = [this](int column) { return std::abs(x_[column] - x_[heaviest_]); };
    for (int round = 0; round < kRelaxations; ++round) {
      std::ranges::reverse(joints_);
      for (auto [inner, outer] : joints_) {
        if (offset(inner) > offset(outer)) std::swap(inner, outer);
        const double x = x_[outer];
        if (mass_[inner] < 1 && std::abs(x - x_[inner]) < kSmallestJog &&
            nearestFree(inner, x) == x) {
          x_[inner] = x;
        }
      }
    }
  }

  std::vector<double> x_;
  std::vector<double> mass_;  // About the number of boxes.
  Groups<Limit> left_;
  Groups<Limit> right_;
  Groups<int> wiredTo_;
  std::vector<std::pair<int, int>> joints_;
  int heaviest_ = 0;
};

}  // namespace

Placement placeStrands(const Weave& weave, const Order& order) {
  Placement placement;
  placement.leftNeighbour.resize(weave.strandCount());
  placement.rightNeighbour.resize(weave.strandCount());
  const std::vector<int> columnOf = formColumns(weave, order, placement);
  const std::vector<double> x = Columns(weave, placement, columnOf).place();
  placement.x.reserve(columnOf.size());
  for (const int column : columnOf) placement.x.push_back(x[column]);
  return placement;
}

}  // namespace lowerdeck::drawing
