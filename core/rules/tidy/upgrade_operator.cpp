#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// An operator whose signature has changed since its opset  =>  its modern spelling
Outcome upgradeOperator(const Graph& graph, const Node& node) {
  const auto* op = node.as<OnnxOp>();
  if (!op || !isOutdated(*op)) return noMatch();

  PatchBuilder patch(graph, node);
  const ValueIds outputs =
      TRY(op->spell(patch, node.inputs, static_cast<int>(node.outputs.size())));
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (graph.useCount(node.outputs[i]) > 0) patch.replace(node.outputs[i], outputs[i]);
  }
  return patch.finish(Claim::Exact, "Wrote the {} '{}' of opset {} as opset {} spells it.",
                      op->type, node.name, op->opset, kModernOpset);
}

}  // namespace lowerdeck
