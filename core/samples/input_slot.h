#pragma once

#include <string>

#include "core/graph/graph.h"

namespace lowerdeck {

// What one input port takes.
struct InputSlot {
  InputSlot(const Graph& graph, const Port& port);

  // Brings a sample in the port's axis order to the port's element type. Floats are quantized for
  // a quantized port; integers are its codes. It fails where an integer type would change a value.
  Result<Tensor> withPortType(const Tensor& sample) const;

  // What it holds at the start, as a state: a variable's first value, or zeros.
  Tensor firstState() const;

  std::string name;
  TensorType type;
  Permutation permutation;  // From the source's axis order; empty if that is the port's.
  Shape sourceShape;
  Constant initial;
};

}  // namespace lowerdeck
