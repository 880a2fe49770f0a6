#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace lowerdeck::drawing {

// A list of the numbers 0 to count - 1 that tells in constant time which of two comes first. Each
// entry has a label on a circle of 2^64; an insertion spreads out crowded labels, in amortized
// logarithmic time (Dietz and Sleator's order maintenance).
class OrderList {
 public:
  explicit OrderList(int count) : links_(count + 1, {count, count, 0}), head_(count) {}

  // Stands before the first entry.
  int head() const { return head_; }
  // Grows along the list. An insertion may change it.
  uint64_t position(int entry) const { return links_[entry].label - links_[head_].label; }

  void insertBefore(int anchor, int entry) { insertAfter(links_[anchor].previous, entry); }
  void insertAfter(int anchor, int entry) {
    makeRoomAfter(anchor);
    const int next = links_[anchor].next;
    links_[entry] = {anchor, next, links_[anchor].label + distance(anchor, next) / 2};
    links_[anchor].next = entry;
    links_[next].previous = entry;
  }

  std::vector<int> entries() const {
    std::vector<int> all;
    for (int at = links_[head_].next; at != head_; at = links_[at].next) all.push_back(at);
    return all;
  }

 private:
  struct Link {
    int previous;
    int next;
    uint64_t label;
  };

  uint64_t distance(int from, int to) const {
    return from == to ? std::numeric_limits<uint64_t>::max()
                      : links_[to].label - links_[from].label;
  }

  void makeRoomAfter(int anchor) {
    uint64_t count = 1;
    int end = links_[anchor].next;
    for (; distance(anchor, end) <= count * count; ++count) end = links_[end].next;
    const uint64_t spacing = distance(anchor, end) / count;
    uint64_t label = links_[anchor].label;
    for (int at = links_[anchor].next; at != end; at = links_[at].next) {
      label += spacing;
      links_[at].label = label;
    }
  }

  std::vector<Link> links_;
  int head_;
};

}  // namespace lowerdeck::drawing
