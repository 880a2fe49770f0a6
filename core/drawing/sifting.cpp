#include "core/drawing/sifting.h"

#include <algorithm>
#include <span>
#include <utility>

namespace lowerdeck::drawing {
namespace {

constexpr size_t kLargestGroup = 24;
constexpr int kSiftingRounds = 6;

class Sifter {
 public:
  Sifter(const Weave& weave, int64_t budget);

  bool isSpent() const { return budget_ <= 0; }
  Order sift(const Order& order);

 private:
  // A wire, or a lane where it passes a gap.
  struct Line {
    int upper;
    int lower;
  };

  // Where the group would lie, relative to a strand that stays, decides this comparison.
  struct Comparison {
    bool holdsAtLeft;  // With the group left of everything.
    bool flips;
    double at;
  };

  void gather(int seed, bool upwards);
  Comparison compare(int a, int b) const;
  int64_t collectChanges(int64_t& atLeft);
  bool moveGroup();

  const Weave& weave_;
  int64_t budget_;
  Groups<Line> lines_;  // By gap.
  Groups<int> above_;   // By strand: the other ends of its wires.
  Groups<int> below_;
  std::vector<double> x_;  // By strand: it grows along the order.
  std::vector<int> group_;
  std::vector<char> isMember_;
  std::vector<std::pair<double, int>> changes_;  // Of the crossings, as the group passes an x.
};

Sifter::Sifter(const Weave& weave, int64_t budget) : weave_(weave), budget_(budget) {
  for (const Strand& strand : weave.strands) budget_ -= 4 * int64_t{strand.last - strand.first};
  if (isSpent()) return;
  Groups<Line>::Entries lines;
  Groups<int>::Entries ends;
  for (int gap = 0; gap < weave.rowCount(); ++gap) {
    for (const Wire& wire : weave.gaps[gap]) {
      lines.push_back({gap, {wire.upper, wire.lower}});
      ends.emplace_back(wire.upper, wire.lower);
    }
  }
  for (int lane = weave.boxCount; lane < weave.strandCount(); ++lane) {
    for (int gap = weave.strands[lane].first; gap < weave.strands[lane].last; ++gap) {
      lines.push_back({gap, {lane, lane}});
    }
  }
  lines_ = {weave.rowCount(), lines};
  below_ = {weave.strandCount(), ends};
  for (auto& [upper, lower] : ends) std::swap(upper, lower);
  above_ = {weave.strandCount(), ends};
  isMember_.resize(weave.strands.size());
}

// Adds the strands on one side of the seed that have no way back but through the group.
void Sifter::gather(int seed, bool upwards) {
  const auto& onwards = upwards ? above_ : below_;
  const auto& back = upwards ? below_ : above_;
  group_ = {seed};
  isMember_[seed] = 1;
  for (size_t i = 0; i < group_.size(); ++i) {
    for (const int next : onwards[group_[i]]) {
      if (group_.size() == kLargestGroup) return;
      const auto isMember = [this](int strand) { return isMember_[strand] != 0; };
      if (isMember(next) || !std::ranges::all_of(back[next], isMember)) continue;
      group_.push_back(next);
      isMember_[next] = 1;
    }
  }
}

// Whether a lies left of b.
Sifter::Comparison Sifter::compare(int a, int b) const {
  if (isMember_[a] == isMember_[b]) return {x_[a] < x_[b], false, 0};
  return {isMember_[a] != 0, true, x_[isMember_[a] ? b : a]};
}

// Gives the group's crossings as it lies now; `atLeft` and `changes_` give them anywhere else.
int64_t Sifter::collectChanges(int64_t& atLeft) {
  int first = weave_.rowCount();
  int last = 0;
  for (const int strand : group_) {
    first = std::min(first, weave_.strands[strand].first);
    last = std::max(last, weave_.strands[strand].last);
  }
  const auto moves = [this](const Line& line) {
    return isMember_[line.upper] || isMember_[line.lower];
  };
  int64_t now = 0;
  changes_.clear();
  for (int gap = std::max(first - 1, 0); gap <= last && !isSpent(); ++gap) {
    const std::span<const Line> lines = lines_[gap];
    budget_ -= std::ssize(lines);
    for (const Line& own : lines) {
      if (!moves(own)) continue;
      budget_ -= std::ssize(lines);
      if (budget_ <= 0) continue;
      for (const Line& other : lines) {
        if (own.upper == other.upper || own.lower == other.lower) continue;
        if (&other < &own && moves(other)) continue;
        now += (x_[own.upper] < x_[other.upper]) != (x_[own.lower] < x_[other.lower]);
        Comparison top = compare(own.upper, other.upper);
        Comparison bottom = compare(own.lower, other.lower);
        int change = top.holdsAtLeft != bottom.holdsAtLeft ? -1 : 1;
        atLeft += change < 0;
        if (top.flips && bottom.flips && bottom.at < top.at) std::swap(top, bottom);
        if (top.flips) changes_.emplace_back(top.at, std::exchange(change, -change));
        if (bottom.flips) changes_.emplace_back(bottom.at, change);
      }
    }
  }
  return now;
}

bool Sifter::moveGroup() {
  int64_t crossings = 0;
  int64_t fewest = collectChanges(crossings);
  const int64_t now = fewest;
  for (const int strand : group_) isMember_[strand] = 0;
  if (now == 0 || changes_.empty() || isSpent()) return false;

  std::ranges::sort(changes_);
  budget_ -= 4 * std::ssize(changes_);
  std::pair<double, double> best;
  for (size_t i = 0; i <= changes_.size(); ++i) {
    const double left = i == 0 ? changes_.front().first - 1 : changes_[i - 1].first;
    const double right = i == changes_.size() ? left + 1 : changes_[i].first;
    if (left < right && crossings < fewest) {
      fewest = crossings;
      best = {left, right};
    }
    if (i < changes_.size()) crossings += changes_[i].second;
  }
  if (fewest == now) return false;
  std::ranges::sort(group_, {}, [this](int strand) { return x_[strand]; });
  const double spacing = (best.second - best.first) / static_cast<double>(group_.size() + 1);
  for (const int strand : group_) x_[strand] = best.first += spacing;
  return true;
}

Order Sifter::sift(const Order& order) {
  Order sifted = order;
  bool improved = true;
  for (int round = 0; round < kSiftingRounds && improved && !isSpent(); ++round) {
    x_.assign(sifted.ranks.begin(), sifted.ranks.end());
    improved = false;
    for (int strand = 0; strand < weave_.strandCount() && !isSpent(); ++strand) {
      group_ = {strand};
      isMember_[strand] = 1;
      improved |= moveGroup();
      for (const bool upwards : {true, false}) {
        gather(strand, upwards);
        if (group_.size() > 1) improved |= moveGroup();
        isMember_[strand] = 0;
      }
    }
    std::vector<int> strands = sifted.strands;
    std::ranges::stable_sort(strands, {}, [this](int strand) { return x_[strand]; });
    sifted = Order(std::move(strands));
  }
  return sifted;
}

}  // namespace

Order siftOrder(const Weave& weave, const Order& order, int64_t budget) {
  return Sifter(weave, budget).sift(order);
}

}  // namespace lowerdeck::drawing
