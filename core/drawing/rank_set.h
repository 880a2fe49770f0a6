#pragma once

#include <bit>
#include <vector>

namespace lowerdeck::drawing {

// A multiset of the numbers 0 to limit - 1 that counts and finds neighbours in logarithmic time.
// It is a Fenwick tree.
class RankSet {
 public:
  explicit RankSet(int limit) : counts_(limit + 1) {}

  void insert(int rank) { add(rank, 1); }
  void erase(int rank) { add(rank, -1); }

  int countBelow(int rank) const {
    int count = 0;
    for (int i = rank; i > 0; i &= i - 1) count += counts_[i];
    return count;
  }
  int countAbove(int rank) const { return size_ - countBelow(rank + 1); }
  // Strictly between two ranks, which may come in either order.
  int countBetween(int a, int b) const {
    return a < b ? countBelow(b) - countBelow(a + 1) : countBelow(a) - countBelow(b + 1);
  }

  // The nearest member on that side, or -1.
  int below(int rank) const { return nth(countBelow(rank) - 1); }
  int above(int rank) const { return nth(countBelow(rank + 1)); }

 private:
  void add(int rank, int change) {
    size_ += change;
    for (int i = rank + 1; i < std::ssize(counts_); i += i & -i) counts_[i] += change;
  }

  int nth(int index) const {
    if (index < 0 || index >= size_) return -1;
    size_t rank = 0;
    for (size_t stride = std::bit_floor(counts_.size()); stride > 0; stride /= 2) {
      if (rank + stride >= counts_.size() || counts_[rank + stride] > index) continue;
      rank += stride;
      index -= counts_[rank];
    }
    return static_cast<int>(rank);
  }

  std::vector<int> counts_;
  int size_ = 0;
};

}  // namespace lowerdeck::drawing
