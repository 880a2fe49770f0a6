#pragma once

#include <algorithm>
#include <vector>

namespace lowerdeck::drawing {

// A multiset of ranks that counts and finds neighbours. It holds one row at a time, so a sorted
// array is quickest, and its time does not grow with the depth of the diagram.
class RankSet {
 public:
  void insert(int rank) { ranks_.insert(std::ranges::upper_bound(ranks_, rank), rank); }
  void erase(int rank) { ranks_.erase(std::ranges::lower_bound(ranks_, rank)); }
  void clear() { ranks_.clear(); }

  int countBelow(int rank) const {
    return static_cast<int>(std::ranges::lower_bound(ranks_, rank) - ranks_.begin());
  }
  int countAbove(int rank) const { return static_cast<int>(ranks_.size()) - countBelow(rank + 1); }
  // Strictly between two ranks, which may come in either order.
  int countBetween(int a, int b) const {
    return a < b ? countBelow(b) - countBelow(a + 1) : countBelow(a) - countBelow(b + 1);
  }

  // The nearest member on that side, or -1.
  int below(int rank) const { return nth(countBelow(rank) - 1); }
  int above(int rank) const { return nth(countBelow(rank + 1)); }

 private:
  int nth(int index) const { return index < 0 || index >= std::ssize(ranks_) ? -1 : ranks_[index]; }

  std::vector<int> ranks_;
};

}  // namespace lowerdeck::drawing
