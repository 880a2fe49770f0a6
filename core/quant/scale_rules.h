#pragma once

#include "core/graph/graph.h"
#include "core/ops/tfl/builtin.h"

namespace lowerdeck {

// Where an integer operator's output gets its scale and zero point from.
enum class ScaleRule {
  Own,      // The kernel rescales, so the output's range decides.
  Fixed,    // The kernel prescribes them.
  Follows,  // They are those of its first input.
  Joins,    // All inputs and the output must agree.
  None,     // The output is an index, or float.
};

ScaleRule scaleRuleOf(const Graph& graph, const Node& node, tfl::Builtin builtin);
// The same for any node: None unless it is a builtin.
ScaleRule scaleRuleAt(const Graph& graph, const Node& node);
// For an operator whose rule is Fixed.
QuantParams fixedOutputOf(tfl::Builtin builtin, ElementType element = ElementType::Int8);

// Whether it is int8 or int16 with one scale, as the activations of integer kernels are.
bool holdsActivationCodes(const TensorType& type);
// The value of such a type that `id` was dequantized from, or ValueId::None.
ValueId codesBehind(const Graph& graph, ValueId id);

}  // namespace lowerdeck
