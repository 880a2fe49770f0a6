#include "core/onnx/function_body.h"
#include "core/rules/expand/expansion.h"
#include "core/rules/tidy/body_copier.h"

namespace lowerdeck::expansion {
namespace {

// As ONNX defines it.
Exprs byDefinition(const Call& call) {
  for (const ValueId id : call.node.reads()) Expr(call.patch, id).rank();
  const Result<Graph> body = functionBodyOf(call.graph, call.node);
  if (!body) Call::decline("{}", body.error().message);
  ValueIds inputs = call.node.inputs;
  std::erase(inputs, ValueId::None);
  const ValueIds results = BodyCopier(call.patch, call.node, *body).copy(inputs);
  Exprs outputs;
  outputs.reserve(call.node.outputs.size());
  for (auto result = results.begin(); const ValueId id : call.node.outputs)
    outputs.emplace_back(call.patch, id == ValueId::None ? id : *result++);
  return outputs;
}

// They become those that take their shape from an input, which are then lowered.
Exprs randomLike(const Call& call) {
  OnnxOp like = call.op;
  like.type += "Like";
  like.erase("shape");
  const Shape shape = call.op.getInts("shape");
  const ValueId model = call.patch.constant(Constant::derived(
      ElementType::Float32, shape, [shape] { return Tensor(ElementType::Float32, shape); }));
  return {{call.patch, call.patch.add(like, {model})}};
}

Exprs lpPool(const Call& call) {
  const auto power = static_cast<double>(call.op.getInt("p", 2));
  const Expr powers = call[0].apply("Abs").apply("Pow", {power});
  if (call.op.type == "GlobalLpPool") {
    const Ints axes = identityPermutation(powers.rank());
    return {powers
                .reduce("ReduceSum",
                        {axes.begin() + std::min<int64_t>(2, powers.rank()), axes.end()}, true)
                .apply("Pow", {1 / power})};
  }
  if (call.op.getInt("ceil_mode", 0) != 0) Call::decline("It has a ceil_mode.");
  OnnxOp pool{"AveragePool", call.op.attributes};
  pool.erase("p");
  pool.set({"count_include_pad", int64_t{1}});
  const Expr means = powers.apply(pool.type, {}, pool.attributes);
  return {(means * static_cast<double>(elementCount(pool.getInts("kernel_shape"))))
              .apply("Pow", {1 / power})};
}

// Outside training it keeps everything.
Exprs dropoutWithMask(const Call& call) {
  if (call.has(2) && call.number(2) != 0) return {};
  return {
      call[0],
      Expr(call.patch, call.patch.scalar(1, ElementType::Bool)).apply("Expand", {call[0].sizes()})};
}

Exprs optionalOfTensor(const Call& call) {
  if (call.has(0) && call[0].element() == ElementType::Unknown) return {};
  if (call.op.type == "OptionalGetElement") return {call[0]};
  return {{call.patch, call.patch.scalar(call.has(0) ? 1 : 0, ElementType::Bool)}};
}

}  // namespace

Expansions definedExpansions() {
  Expansions all{{"onnx.RandomNormal", {randomLike}},
                 {"onnx.RandomUniform", {randomLike}},
                 {"onnx.LpPool", {lpPool}},
                 {"onnx.GlobalLpPool", {lpPool}},
                 {"onnx.Dropout", {dropoutWithMask}},
                 {"onnx.OptionalGetElement", {optionalOfTensor}},
                 {"onnx.OptionalHasElement", {optionalOfTensor}}};
  for (const std::string type :
       {"AffineGrid", "Attention", "BlackmanWindow", "CausalConvWithState", "CenterCropPad",
        "DynamicQuantizeLinear", "HammingWindow", "HannWindow", "LinearAttention",
        "NegativeLogLikelihoodLoss", "RotaryEmbedding", "SoftmaxCrossEntropyLoss"})
    all["onnx." + type] = {byDefinition};
  // Its numbers are others.
  all["onnx.Bernoulli"] = {byDefinition, "", Claim::Lossy};
  return all;
}

}  // namespace lowerdeck::expansion
