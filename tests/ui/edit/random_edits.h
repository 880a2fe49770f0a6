#pragma once

#include <random>

#include "core/project/conversion.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {

// Makes up edits of every kind from the names that a model has. Many of them deserve a refusal.
class RandomEdits {
 public:
  explicit RandomEdits(uint32_t seed) : random_(seed) {}

  Edit next(const Conversion& conversion);
  // From 0 to count - 1.
  int64_t below(int64_t count) { return static_cast<int64_t>(random_() % count); }

 private:
  template <class T>
  T oneOf(const std::vector<T>& items) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): 0 is an id like any other.
    return items.empty() ? T() : items[below(std::ssize(items))];
  }
  edit::Number real() { return static_cast<edit::Number>(below(33) - 16) / 8; }
  Edit attributeOf(const Node& node);
  Edit insertionAfter(const Graph& graph, const std::string& tensor);
  Edit newShape(const Graph& graph);
  Edit newConstant(const Graph& graph, ValueId constant);
  Edit newScale(const Timeline& timeline);
  Edit skip(const Timeline& timeline, bool wholePass);

  std::mt19937 random_;
  ScratchFolder arrays_;
  int count_ = 0;
};

}  // namespace lowerdeck::test
