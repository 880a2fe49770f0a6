#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/tensor/constant.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// Says that a value holds the same numbers as an earlier one: transposed by `permutation` if that
// is not empty, and quantized if its own type is. This is what lines float up with int8.
struct Derivation {
  ValueId from = ValueId::None;
  Permutation permutation;
};

// A tensor in the graph: an input, a node's output or a constant.
struct Value {
  ValueId id = ValueId::None;
  std::string name;  // For people. It need not be unique; writers make it so.
  TensorType type;
  Constant constant;  // Stored elements: integer codes when the type is quantized.
  std::optional<Derivation> derivation;
};

using ValueIds = std::vector<ValueId>;

// An output that is a piece of one of the source's. The pieces are neighbours, in order.
struct OutputPart {
  std::string whole;  // The name of the source's output.
  int64_t axis = 0;   // Along which they join, in the source's axis order.
};

// What a model keeps from one run to the next. A graph has an input for its contents before the
// run, and an output for those after it.
struct Variable {
  std::string name;
  Constant initial;  // In real numbers.
};

// A named input or output. The name belongs to the port, so it survives every rewrite.
struct Port {
  std::string name;
  ValueId value = ValueId::None;
  Permutation permutation;  // From the source's axis order; empty if that is unchanged.
  std::string foreign;      // The rest of its record in the source's format.
  std::optional<OutputPart> part;
  std::optional<Variable> variable;
};

}  // namespace lowerdeck
