#pragma once

#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace lowerdeck::drawing {

// A list for each of the keys 0 to count - 1, all in one array. With a vector for each, a large
// layout would spend most of its time in the allocator.
template <class T>
class Groups {
 public:
  using Entries = std::vector<std::pair<int, T>>;

  Groups() = default;
  // Each list keeps the order of its entries.
  Groups(int count, const Entries& entries) : begins_(count + 1), values_(entries.size()) {
    for (const auto& [key, value] : entries) ++begins_[key];
    std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      values_[--begins_[entry->first]] = entry->second;
    }
  }

  int count() const { return static_cast<int>(begins_.size()) - 1; }
  std::span<const T> operator[](int key) const {
    return {values_.data() + begins_[key], values_.data() + begins_[key + 1]};
  }
  // List after list.
  const std::vector<T>& all() const { return values_; }
  int beginOf(int key) const { return begins_[key]; }

 private:
  std::vector<int> begins_{0};
  std::vector<T> values_;
};

}  // namespace lowerdeck::drawing
