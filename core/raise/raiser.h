#pragma once

#include <map>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// So that layers that share weights still do when those are transposed.
using TransposedConstants = std::map<std::pair<ValueId, Permutation>, ValueId>;

// Whether it is a Quantize, or a Dequantize of codes.
bool convertsCodes(const Op& op, const Operands& operands);

// Spells the operators that it is given. Where an input comes from a Transpose, an operator works
// on that Transpose's input if it can, and the Transpose follows it.
class Raiser : public PatchBuilder {
 public:
  Raiser(const Graph& graph, const Node& subject, bool keepsMerged, TransposedConstants& shared)
      : PatchBuilder(graph, subject), keepsMerged_(keepsMerged), shared_(shared) {}

  ValueIds addMany(const Op& op, const ValueIds& inputs, int outputCount) override;

  // Replaces a value, and gives its codes to the node that computes the new one.
  void standFor(ValueId old, ValueId result);
  std::vector<std::string> operatorsMade() const;  // Without the transposes.

 private:
  struct View {
    ValueId stored;
    Permutation permutation;  // Never empty.
  };
  // The results are what the operator gives, transposed by `after`.
  struct Call {
    Op op;
    ValueIds inputs;
    Permutation after;
  };

  View viewOf(ValueId id);
  bool isConstant(ValueId id) const;
  ValueId transposed(ValueId id, const Permutation& permutation);
  ValueId transposedConstantOf(ValueId id, const Shape& shape, const Permutation& permutation);
  template <class T>
  Call channelsFirst(T layer, ValueIds inputs);
  Call inOrderOfLargest(const Op& op, const ValueIds& inputs);
  Call onStoredAxes(const OnnxOp& given, const ValueIds& inputs);
  std::optional<Call> callFor(const Op& op, const ValueIds& inputs);

  bool keepsMerged_;
  TransposedConstants& shared_;
};

}  // namespace lowerdeck
