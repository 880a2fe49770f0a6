#pragma once

#include <map>
#include "core/graph/graph.h"

namespace lowerdeck {

// Evaluates the arithmetic on shapes as far as that is possible while some sizes are free.
class KnownSizes {
 public:
  explicit KnownSizes(const Graph& graph) : graph_(graph) {}

  // Elements from this one down are not known. All but kUnknown stand for sizes, which are not
  // negative.
  static constexpr int64_t kSomeSize = std::numeric_limits<int64_t>::min() + 4096;
  static constexpr int64_t kUnknown = std::numeric_limits<int64_t>::min() + 1;
  static bool isKnown(int64_t element) { return element > kSomeSize; }
  // The name of the free dimension that an element is, if it has one.
  std::string nameOf(int64_t element) const;

  // As int64. Nothing unless the value is a few integers or booleans.
  std::optional<Tensor> of(ValueId id);
  // The nodes that it has looked into.
  const std::vector<const Node*>& nodes() const { return nodes_; }

 private:
  Result<Tensor> evaluate(const Node& node, const OnnxOp& op, const Shape& shape);
  Tensor sizesOf(const Node& node, const OnnxOp& op, int64_t count);

  const Graph& graph_;
  std::map<ValueId, Tensor> found_;
  std::vector<std::string> names_;  // Of the elements below kSomeSize.
  std::vector<const Node*> nodes_;
};

}  // namespace lowerdeck
