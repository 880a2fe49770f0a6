#include "core/graph/patch_builder.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_convolutions/rules.h"

namespace lowerdeck {
namespace {

// Scaled by a node, which folds away if the value is constant.
ValueId timesFactor(PatchBuilder& patch, ValueId value, float factor) {
  if (factor == 1) return value;
  return addOnnx(patch, "Mul", {value, patch.scalar(factor, patch.type(value).realElement())});
}

// alpha * A * B + beta * C
Outcome mergeGemm(const Graph& graph, const Node& node, const OnnxOp& op) {
  const TensorType& b = graph.type(node.input(1));
  if (!b.hasStaticShape() || b.rank() != 2 || graph.type(node.input(0)).rank() != 2) {
    return decline("The shapes of its operands are not known.");
  }
  PatchBuilder patch(graph, node);
  const ValueId data =
      op.getInt("transA", 0) != 0 ? addTranspose(patch, node.input(0), {1, 0}) : node.input(0);
  const ValueId weights =
      op.getInt("transB", 0) != 0 ? node.input(1) : addTranspose(patch, node.input(1), {1, 0});
  ValueIds inputs{data, timesFactor(patch, weights, op.getFloat("alpha", 1))};

  const int64_t filters = patch.shape(weights)[0];
  const float beta = op.getFloat("beta", 1);
  ValueId addend = node.hasInput(2) && beta != 0 ? node.input(2) : ValueId::None;
  if (addend != ValueId::None && paddedToRank(graph.shape(addend), 2) == Shape{1, filters}) {
    inputs.push_back(timesFactor(patch, addReshape(patch, addend, {filters}), beta));
    addend = ValueId::None;
  }
  ValueId result = patch.rewrite(nn::Dense{}, inputs);
  if (addend != ValueId::None) {
    result = addOnnx(patch, "Add", {result, timesFactor(patch, addend, beta)});
  }
  patch.replace(node.output(), result);
  return patch.finish(Claim::Rounding, "The Gemm '{}' is now a dense layer with {}.", node.name,
                      mergedOperandsText(graph, node));
}

}  // namespace

// Gemm, or MatMul by a constant matrix  =>  nn.Dense, with weights [O, I]
Outcome mergeDense(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "Gemm" && op->type != "MatMul") || !node.hasInput(0) ||
      !node.hasInput(1) || graph.type(node.input(0)).realElement() != ElementType::Float32) {
    return noMatch();
  }
  if (op->type == "Gemm") return mergeGemm(graph, node, *op);
  if (!graph.constant(node.input(1)) || graph.type(node.input(1)).rank() != 2) return noMatch();
  if (!graph.type(node.input(0)).ranked) return decline("The rank of its input is not known.");

  PatchBuilder patch(graph, node);
  const ValueId weights = addTranspose(patch, node.input(1), {1, 0});
  patch.replace(node.output(), patch.rewrite(nn::Dense{}, {node.input(0), weights}));
  return patch.finish(Claim::Rounding, "The MatMul '{}' is now a dense layer with {}.", node.name,
                      mergedOperandsText(graph, node));
}

}  // namespace lowerdeck
