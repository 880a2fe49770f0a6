#pragma once

#include <optional>
#include <vector>

#include "core/graph/graph.h"
#include "core/ops/tfl/target.h"
#include "core/run/device/filters.h"

namespace lowerdeck {

// Where an int8 operator's output gets its scale and zero point from.
enum class ScaleRule {
  Own,      // The kernel rescales, so the output's range decides.
  Fixed,    // The kernel prescribes them.
  Follows,  // They are those of its first input.
  Joins,    // All inputs and the output must agree.
  None,     // The output is an index.
};

ScaleRule scaleRuleOf(const Graph& graph, const Node& node, tfl::Builtin builtin);
// For an operator whose rule is Fixed.
QuantParams fixedOutputOf(tfl::Builtin builtin);

// What a float node needs in order to be int8.
struct Int8Form {
  tfl::Builtin builtin = tfl::Builtin::Add;
  ScaleRule rule = ScaleRule::Own;
  std::vector<size_t> dataInputs;  // The float inputs, other than filters and bias.
  std::optional<device::FilterLayout> filters;
};

struct FloatNode {
  const Node* node = nullptr;
  Result<Int8Form> form;  // An error says why it stays float.
};

// The nodes that read float32, other than to convert it to codes, in execution order.
std::vector<FloatNode> floatNodesOf(const Graph& graph, Target target);

// The int8 value with one scale that `id` was dequantized from, or ValueId::None.
ValueId codesBehind(const Graph& graph, ValueId id);

}  // namespace lowerdeck
