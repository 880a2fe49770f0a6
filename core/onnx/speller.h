#pragma once

#include "core/graph/builder.h"

namespace lowerdeck {

// One node as modern onnx.* nodes on real values, with DequantizeLinear on its quantized inputs and
// QuantizeLinear on its quantized outputs. The new ids mean something only within this spelling.
class Speller : public Builder {
 public:
  Speller(const Graph& graph, const Node& node, bool isToRun)
      : Builder(graph, node.name), node_(node), isToRun_(isToRun) {}

  // For each output of the node, a new value that holds it.
  Result<ValueIds> spell();
  const std::vector<Node>& nodes() const { return nodes_; }

  ValueIds addMany(const Op& op, const ValueIds& inputs, int outputCount) override;

 private:
  ValueId asUnsigned(ValueId int8Codes);
  ValueId addRealValues(ValueId codes);
  ValueId addConversion(const std::string& type, ValueId input, const TensorType& quantized);

  const Node& node_;
  bool isToRun_;
};

}  // namespace lowerdeck
