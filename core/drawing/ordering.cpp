#include "core/drawing/ordering.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "core/drawing/order_list.h"
#include "core/drawing/rank_set.h"
#include "core/drawing/sifting.h"

namespace lowerdeck::drawing {
namespace {

constexpr int kSweeps = 6;
// Pairs of lines that sifting may compare, for each strand. Large diagrams get less care.
constexpr int64_t kSiftingEffort = 4000;
constexpr int64_t kThoroughStrands = 2000;
constexpr int64_t kLeastSiftingEffort = 100;

// Builds a new order row by row. Each strand goes next to the median of the strands that it is
// wired to in the row before, and the old order breaks ties.
class Sweep {
 public:
  Sweep(const Weave& weave, const Order& old, bool downwards, bool flipTies)
      : weave_(weave),
        old_(old),
        downwards_(downwards),
        tieSign_(flipTies ? -1 : 1),
        list_(weave.strandCount()),
        placed_(weave.strandCount()) {}

  Order run() {
    for (int i = 0; i < weave_.rowCount(); ++i) {
      const int row = downwards_ ? i : weave_.rowCount() - 1 - i;
      if (i > 0) placeWired(weave_.gaps[downwards_ ? row - 1 : row]);
      placeLoose((downwards_ ? weave_.starting : weave_.ending)[row]);
      for (const int strand : (downwards_ ? weave_.ending : weave_.starting)[row]) {
        present_.erase(old_.ranks[strand]);
      }
    }
    return Order(list_.entries());
  }

 private:
  struct Pull {
    int strand;
    uint64_t position;  // Of the anchor.
    int anchor;
    int64_t priority;
  };

  struct Seat {
    Pull median;
    uint64_t middle;  // Halfway between the outermost anchors.
    int tie;

    auto key() const { return std::tuple(median.position, middle, tie); }
  };

  Seat seatFor(std::span<const Pull> pulls) const {
    const Pull& low = pulls[(pulls.size() - 1) / 2];
    const Pull& high = pulls[pulls.size() / 2];
    return {high.priority > low.priority ? high : low,
            std::midpoint(pulls.front().position, pulls.back().position),
            tieSign_ * old_.ranks[low.strand]};
  }

  void findSeats(std::span<const Wire> wires) {
    pulls_.clear();
    for (const Wire& wire : wires) {
      const int strand = downwards_ ? wire.lower : wire.upper;
      const int anchor = downwards_ ? wire.upper : wire.lower;
      if (!placed_[strand])
        pulls_.push_back({strand, list_.position(anchor), anchor, wire.priority});
    }
    std::ranges::sort(pulls_, {},
                      [](const Pull& pull) { return std::pair(pull.strand, pull.position); });
    seats_.clear();
    for (auto begin = pulls_.begin(); begin != pulls_.end();) {
      const auto end = std::find_if(begin, pulls_.end(),
                                    [&](const Pull& pull) { return pull.strand != begin->strand; });
      seats_.push_back(seatFor({begin, end}));
      begin = end;
    }
    std::ranges::sort(seats_, {}, &Seat::key);
  }

  void placeWired(std::span<const Wire> wires) {
    findSeats(wires);
    int anchor = -1;
    int rightmost = -1;
    for (const Seat& seat : seats_) {
      const Pull& pull = seat.median;
      if (pull.anchor != anchor) anchor = rightmost = pull.anchor;
      // The side matters when the anchor is a lane that goes on.
      if (seat.key() < std::tuple(pull.position, pull.position, tieSign_ * old_.ranks[anchor])) {
        list_.insertBefore(anchor, pull.strand);
      } else {
        list_.insertAfter(std::exchange(rightmost, pull.strand), pull.strand);
      }
      markPlaced(pull.strand);
    }
  }

  // A strand without a wire to the row before keeps its left neighbour.
  void placeLoose(std::span<const int> entering) {
    looseRanks_.clear();
    for (const int strand : entering) {
      if (!placed_[strand]) looseRanks_.push_back(old_.ranks[strand]);
    }
    std::ranges::sort(looseRanks_);
    for (const int rank : looseRanks_) {
      const int left = present_.below(rank);
      list_.insertAfter(left < 0 ? list_.head() : old_.strands[left], old_.strands[rank]);
      markPlaced(old_.strands[rank]);
    }
  }

  void markPlaced(int strand) {
    placed_[strand] = true;
    present_.insert(old_.ranks[strand]);
  }

  const Weave& weave_;
  const Order& old_;
  bool downwards_;
  int tieSign_;
  OrderList list_;
  std::vector<bool> placed_;
  RankSet present_;  // The old ranks of the strands in the current row.
  std::vector<Pull> pulls_;
  std::vector<Seat> seats_;
  std::vector<int> looseRanks_;
};

int64_t countCrossings(const Weave& weave, const Order& order) {
  RankSet passing;
  RankSet lowerEnds;
  std::vector<std::pair<int, int>> ends;
  int64_t crossings = 0;
  for (int row = 0; row < weave.rowCount(); ++row) {
    for (const int strand : weave.starting[row]) {
      if (weave.strands[strand].last > row) passing.insert(order.ranks[strand]);
    }
    for (const int strand : weave.ending[row]) {
      if (weave.strands[strand].first < row) passing.erase(order.ranks[strand]);
    }
    ends.clear();
    for (const Wire& wire : weave.gaps[row]) {
      ends.emplace_back(order.ranks[wire.upper], order.ranks[wire.lower]);
    }
    std::ranges::sort(ends);
    lowerEnds.clear();
    for (const auto& [upper, lower] : ends) {
      crossings += passing.countBetween(upper, lower) + lowerEnds.countAbove(lower);
      lowerEnds.insert(lower);
    }
  }
  return crossings;
}

// Lanes start on the left, away from the labels. Boxes without inputs, such as constants, take
// turns on the right and the left of the others.
Order firstGuess(const Weave& weave) {
  enum Side { Lane, Left, Middle, Right };
  std::vector<Side> sides(weave.strandCount(), Right);
  for (const Wire& wire : weave.gaps.all()) {
    sides[wire.lower] = weave.isLane(wire.lower) ? Lane : Middle;
  }
  for (int row = 0; row < weave.rowCount(); ++row) {
    int sources = 0;
    for (const int strand : weave.starting[row]) {
      if (sides[strand] == Right && sources++ % 2 == 1) sides[strand] = Left;
    }
  }
  Groups<int>::Entries bySide(weave.strandCount());
  for (int strand = 0; strand < weave.strandCount(); ++strand)
    bySide[strand] = {sides[strand], strand};
  return Order(Groups<int>(Right + 1, bySide).all());
}

}  // namespace

Order::Order(std::vector<int> leftToRight)
    : strands(std::move(leftToRight)), ranks(strands.size()) {
  for (int rank = 0; rank < std::ssize(strands); ++rank) ranks[strands[rank]] = rank;
}

Order orderStrands(const Weave& weave) {
  Order order = Sweep(weave, firstGuess(weave), /*downwards=*/false, /*flipTies=*/false).run();
  Order best = order;
  int64_t fewest = countCrossings(weave, order);
  for (int sweep = 1; sweep < kSweeps && fewest > 0; ++sweep) {
    // Flipping ties now and then gets out of orders that no sweep would change.
    order = Sweep(weave, order, /*downwards=*/sweep % 2 == 1, /*flipTies=*/sweep % 5 == 4).run();
    if (const int64_t crossings = countCrossings(weave, order); crossings < fewest) {
      best = order;
      fewest = crossings;
    }
  }
  if (fewest == 0) return best;
  const int64_t strands = weave.strandCount();
  return siftOrder(
      weave, best,
      kSiftingEffort * std::min(strands, kThoroughStrands) + kLeastSiftingEffort * strands);
}

}  // namespace lowerdeck::drawing
