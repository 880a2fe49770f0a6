#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

Constant constantOf(const OnnxOp& op) {
  if (const auto* tensor = op.find<Constant>("value")) return *tensor;
  if (const auto* real = op.find<float>("value_float")) return Tensor::scalar(*real);
  if (const auto* number = op.find<int64_t>("value_int")) return Tensor::scalar(*number);
  if (const auto* reals = op.find<std::vector<float>>("value_floats")) return Tensor::list(*reals);
  if (const auto* numbers = op.find<Ints>("value_ints")) return Tensor::list(*numbers);
  return {};
}

}  // namespace

// Constant node  =>  a constant, which later rules can merge and fold
Outcome liftConstantNode(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "Constant");
  const Constant constant = op ? constantOf(*op) : Constant();
  if (!constant) return noMatch();

  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.constant(constant));
  return patch.finish(Claim::Exact, "'{}' is now a constant ({} {}) instead of a node.", node.name,
                      nameOf(constant.element()), shapeText(constant.shape()));
}

}  // namespace lowerdeck
