#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/schema.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// Changes nothing. Refuses a node whose operands or attributes break its specification.
Outcome checkNode(const Graph& graph, const Node& node) {
  const auto* op = node.as<OnnxOp>();
  if (!op) return noMatch();
  if (schemaVersionOf(*op) == 0) {
    return decline("{} is not a standard ONNX operator, so it stays as it is.", op->type);
  }
  const Result<Types> types =
      op->infer(graph.operands(node), static_cast<int>(node.outputs.size()));
  return types ? noMatch() : refuse("{}", types.error().message);
}

}  // namespace lowerdeck
