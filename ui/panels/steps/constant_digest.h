#pragma once

#include <optional>
#include <vector>

#include "ui/models/node_facts.h"
#include "ui/panels/steps/inspected_node.h"

namespace lowerdeck {

// Null unless its elements are known. Those of a Constant node are, since Tidy makes a constant of
// it.
const Value* knownValue(const NodeState& state, ValueId id);

// A constant input of a node, or what a Constant node holds.
struct NamedConstant {
  QString name;
  size_t input = 0;
  Value value;
};

std::vector<NamedConstant> constantsOf(const NodeState& state);

// The node's filters and the axis that counts them, if they are constant.
std::optional<std::pair<Value, int64_t>> filtersOf(const NodeState& state);

// The same elements with the same meaning, told without loading them. Null equals only null.
bool isSameConstant(const Value* a, const Value* b);

// These load the weights, so they belong in a job. Both are about the real numbers that a
// quantized constant stands for.
Facts statisticsOf(const Value& constant);
std::vector<double> largestPerFilter(const NodeState& state);  // Empty without constant filters.

}  // namespace lowerdeck
