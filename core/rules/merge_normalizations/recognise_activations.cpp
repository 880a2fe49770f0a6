#include <cmath>
#include <numbers>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_normalizations/expression.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {
namespace {

bool isMultipleOf(const Graph& graph, ValueId value, double coefficient, const ValueIds& factors) {
  const Product product = productOf(graph, value);
  return product.factors == factors && isAbout(product.coefficient, coefficient);
}

// erf(x / sqrt(2))
bool isErfGate(const Graph& graph, ValueId gate, ValueId x) {
  return isMultipleOf(graph, argumentOf(graph, gate, "Erf"), 1 / std::numbers::sqrt2, {x});
}

// tanh(sqrt(2 / pi) * (x + 0.044715 x^3))
bool isTanhGate(const Graph& graph, ValueId gate, ValueId x) {
  const Product inner = productOf(graph, argumentOf(graph, gate, "Tanh"));
  if (inner.factors.size() != 1 || !isAbout(inner.coefficient, std::sqrt(2 / std::numbers::pi))) {
    return false;
  }
  const Node* sum = graph.producer(inner.factors[0]);
  if (!matchOnnx(sum, "Add") || std::ranges::count(sum->inputs, x) != 1) return false;
  return isMultipleOf(graph, sum->input(sum->input(0) == x ? 1 : 0), 0.044715, {x, x, x});
}

// The gate that makes coefficient * x * gate a hard-swish.
bool isHardSwishGate(const Graph& graph, double coefficient, ValueId gate, ValueId x) {
  const Node* node = graph.producer(gate);
  if (const OnnxOp* sigmoid = matchOnnx(node, "HardSigmoid")) {
    return coefficient == 1 && node->input(0) == x && sigmoid->getFloat("beta", 0.5F) == 0.5F &&
           isAbout(sigmoid->getFloat("alpha", 0.2F), 1.0 / 6);
  }
  if (!matchOnnx(node, "Clip") || !isAbout(coefficient, 1.0 / 6)) return false;
  const Result<ClampRange> range = clampRangeOf(graph, *node);
  const Shifted shifted = shiftedOf(graph, node->input(0));
  return range && range->low == 0 && range->high == 6 && shifted.term == x && shifted.number == 3;
}

// The product that the node ends, if it has two factors.
std::optional<Product> gatedProductOf(const Graph& graph, const Node& node) {
  if ((!matchOnnx(node, "Mul") && !matchOnnx(node, "Div")) ||
      graph.type(node.output()).element != ElementType::Float32) {
    return std::nullopt;
  }
  Product product = productOf(graph, node.output());
  if (product.factors.size() != 2) return std::nullopt;
  return product;
}

}  // namespace

// 0.5 * x * (1 + erf(x / sqrt(2))), or the approximation with tanh  =>  Gelu(x)
Outcome recogniseGelu(const Graph& graph, const Node& node) {
  const std::optional<Product> product = gatedProductOf(graph, node);
  if (!product || !isAbout(product->coefficient, 0.5)) return noMatch();
  for (const size_t side : {0, 1}) {
    const ValueId x = product->factors[side];
    const Shifted gate = shiftedOf(graph, product->factors[1 - side]);
    const bool isExact = gate.number == 1 && isErfGate(graph, gate.term, x);
    if (!isExact && !(gate.number == 1 && isTanhGate(graph, gate.term, x))) continue;

    PatchBuilder patch(graph, node);
    relyOnWhatStays(graph, patch, node, x);
    patch.replace(node.output(),
                  patch.rewrite(OnnxOp{"Gelu", {{"approximate", isExact ? "none" : "tanh"}}}, {x}));
    return patch.finish(Claim::Rounding,
                        "The nodes that end in '{}' compute GELU with {}; they are now one.",
                        node.name, isExact ? "erf" : "tanh");
  }
  return noMatch();
}

// x * Clip(x + 3, 0, 6) / 6, or x * HardSigmoid(x)  =>  HardSwish(x)
Outcome recogniseHardSwish(const Graph& graph, const Node& node) {
  const std::optional<Product> product = gatedProductOf(graph, node);
  if (!product) return noMatch();
  for (const size_t side : {0, 1}) {
    const ValueId x = product->factors[side];
    if (!isHardSwishGate(graph, product->coefficient, product->factors[1 - side], x)) continue;

    PatchBuilder patch(graph, node);
    relyOnWhatStays(graph, patch, node, x);
    patch.replace(node.output(), patch.rewrite(OnnxOp{"HardSwish"}, {x}));
    return patch.finish(
        Claim::Rounding,
        "The nodes that end in '{}' compute x · Relu6(x + 3) / 6; they are now one HardSwish.",
        node.name);
  }
  return noMatch();
}

}  // namespace lowerdeck
