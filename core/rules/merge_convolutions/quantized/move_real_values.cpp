#include <set>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_convolutions/quantized/given_scales.h"
#include "core/rules/merge_convolutions/quantized/rules.h"

namespace lowerdeck {

bool onlyMovesElements(const Node& node) {
  static const std::set<std::string_view> kMovers{
      "Concat",       "DepthToSpace", "Flatten", "MaxPool",   "Reshape",  "Slice",
      "SpaceToDepth", "Split",        "Squeeze", "Transpose", "Unsqueeze"};
  const OnnxOp* op = matchOnnx(node);
  if (op && op->type == "Resize") return op->getString("mode", "nearest") == "nearest";
  return op && kMovers.contains(op->type) && (op->type != "MaxPool" || node.outputs.size() == 1);
}

// QuantizeLinear -> Reshape, MaxPool... on bare codes
//   =>  QuantizeLinear -> DequantizeLinear -> the operator on real values -> QuantizeLinear
// The scale then travels with the values, up to the next DequantizeLinear.
Outcome moveRealValues(const Graph& graph, const Node& node) {
  const Node* first = graph.producer(node.input(0));
  if (!matchOnnx(first, "QuantizeLinear") || !onlyMovesElements(node)) return noMatch();
  const std::optional<QuantParams> quant = TRY(givenTypeOf(graph, *first)).quant;
  if (quant->perChannel()) return decline("Its input has a scale for each channel.");

  PatchBuilder patch(graph, node);
  ValueIds withScales = first->inputs;
  ValueIds inputs = node.inputs;
  for (ValueId& input : std::span(inputs).first(matchOnnx(node, "Concat") ? inputs.size() : 1)) {
    withScales[0] = input;
    input = addOnnx(patch, "DequantizeLinear", withScales);
  }
  const ValueIds outputs =
      patch.rewriteMany(node.op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    withScales[0] = outputs[i];
    patch.replace(node.outputs[i], patch.add(first->op, withScales));
  }
  return patch.finish(Claim::Exact, "'{}' moves codes of scale {:.4g}; its output now says so.",
                      node.name, quant->scale());
}

}  // namespace lowerdeck
