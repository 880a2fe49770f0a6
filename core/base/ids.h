#pragma once

#include <cstdint>

namespace lowerdeck {

// Ids are model-wide and never reused, so they name the same thing at every step.
enum class NodeId : int32_t { None = -1 };
enum class ValueId : int32_t { None = -1 };  // None is an omitted optional operand.

struct IdCounters {
  int32_t nodes = 0;
  int32_t values = 0;

  NodeId newNode() { return NodeId{nodes++}; }
  ValueId newValue() { return ValueId{values++}; }
};

}  // namespace lowerdeck
