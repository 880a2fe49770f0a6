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

Exprs affineGrid(const Call& call) {
  const int64_t rank = call.fixedSize(1, 0) - 2;
  if (rank != 2 && rank != 3) Call::decline("Its size must have 4 or 5 entries.");
  const bool reachesCorners = call.op.getInt("align_corners", 0) != 0;
  const Expr theta = call[0].unsqueeze(rank == 2 ? Ints{1, 2} : Ints{1, 2, 3});
  Expr grid = theta.at(-1, rank);
  for (int64_t axis = 1; axis <= rank; ++axis) {
    const Expr size = call[1].at(0, axis + 1).to(theta.element());
    const Expr places = reachesCorners ? size.range() * 2 / (size - 1).apply("Max", {1})
                                       : (size.range() * 2 + 1) / size;
    grid = grid + (places - 1).along(axis, rank + 2) * theta.at(-1, rank - axis);
  }
  return {grid};
}

Exprs dynamicQuantize(const Call& call) {
  const Expr all = call[0].reshape(Shape{kFreeDim});
  const Expr low = all.reduce("ReduceMin", {0}).apply("Min", {0});
  const Expr span = all.reduce("ReduceMax", {0}).apply("Max", {0}) - low;
  const Expr scale = where(equal(span, 0), 1, span / 255);
  const Expr zero = (0 - low / scale).clamp(0, 255).apply("Round");
  return {((call[0] / scale).apply("Round") + zero).clamp(0, 255).to(ElementType::UInt8), scale,
          zero.to(ElementType::UInt8)};
}

bool feedsLoss(const Graph& graph, ValueId id) {
  return std::ranges::any_of(graph.users(id), [&](NodeId user) {
    const Node& node = graph.node(user);
    const bool moves =
        matchOnnx(node, "Transpose") || matchOnnx(node, "Reshape") || matchOnnx(node, "Identity");
    return matchOnnx(node, "NegativeLogLikelihoodLoss") ||
           (moves && feedsLoss(graph, node.output()));
  });
}

// A small loss is the logarithm of a sum just above 1. It keeps its digits if that 1 is left out.
Exprs logSoftmaxOfLoss(const Call& call) {
  if (!feedsLoss(call.graph, call.node.output())) return {};
  const Ints axes{call.axis(-1)};
  const Expr below = call[0] - call[0].reduce("ReduceMax", axes, true);
  const Expr isLower = (below < 0).to(below.element());
  const Expr rest = (below.apply("Exp") * isLower).reduce("ReduceSum", axes, true) +
                    ((1 - isLower).reduce("ReduceSum", axes, true) - 1);
  return {below - where(rest < 4e-3, rest - rest * rest * 0.5, (rest + 1).apply("Log"))};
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
                 {"onnx.AffineGrid", {affineGrid}},
                 {"onnx.DynamicQuantizeLinear", {dynamicQuantize}},
                 {"onnx.LogSoftmax", {logSoftmaxOfLoss}},
                 {"onnx.GlobalLpPool", {lpPool}},
                 {"onnx.Dropout", {dropoutWithMask}},
                 {"onnx.OptionalGetElement", {optionalOfTensor}},
                 {"onnx.OptionalHasElement", {optionalOfTensor}}};
  for (const std::string type :
       {"BlackmanWindow", "CausalConvWithState", "CenterCropPad", "HannWindow", "LinearAttention",
        "NegativeLogLikelihoodLoss", "RotaryEmbedding", "SoftmaxCrossEntropyLoss"})
    all["onnx." + type] = {byDefinition};
  // Its numbers are others.
  all["onnx.Bernoulli"] = {byDefinition, "", Claim::Lossy};
  return all;
}

}  // namespace lowerdeck::expansion
