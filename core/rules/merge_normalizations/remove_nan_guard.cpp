#include <limits>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_normalizations/rules.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// A bound on the magnitude of attention scores, given that the products themselves are ordinary.
double reachOfScores(const Graph& graph, ValueId id, int depth = 8) {
  constexpr double kUnknown = std::numeric_limits<double>::infinity();
  constexpr double kOfProducts = 1e15;
  if (const Constant constant = graph.constant(id)) {
    const Summary summary = summarize(constant.load().toFloats());
    return summary.notFinite > 0 ? kUnknown : summary.largestMagnitude();
  }
  const Node* node = graph.producer(id);
  const OnnxOp* op = node ? matchOnnx(*node) : nullptr;
  if (!op || depth == 0) return kUnknown;
  const auto at = [&](size_t index) { return reachOfScores(graph, node->input(index), depth - 1); };
  if (op->type == "MatMul") return kOfProducts;
  if (op->type == "Add" || op->type == "Sub") return at(0) + at(1);
  if (op->type == "Mul") return at(0) * at(1);
  if (op->type == "Where") return std::max(at(1), at(2));
  if (op->type == "Reshape" || op->type == "Transpose" || op->type == "Expand") return at(0);
  return kUnknown;
}

}  // namespace

// Where(IsNaN(s), anything, s) with s = Softmax(finite scores)  =>  s
// PyTorch writes it for rows that a mask of -inf hides whole.
Outcome removeNanGuard(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "Where")) return noMatch();
  const ValueId weights = node.input(2);
  const Node* test = graph.producer(node.input(0));
  const Node* softmax = graph.producer(weights);
  if (!matchOnnx(test, "IsNaN") || test->input(0) != weights || !matchOnnx(softmax, "Softmax") ||
      !graph.constant(node.input(1)) || graph.constant(node.input(1)).size() != 1 ||
      graph.type(node.input(1)).rank() > graph.type(weights).rank() ||
      graph.type(weights).element != ElementType::Float32) {
    return noMatch();
  }
  if (!(reachOfScores(graph, softmax->input(0)) <= std::numeric_limits<float>::max())) {
    return decline("The scores before '{}' may be infinite.", softmax->name);
  }
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), weights);
  return patch.finish(Claim::Exact,
                      "Removed the guard '{}': the scores are finite, so '{}' gives no NaN.",
                      node.name, softmax->name);
}

}  // namespace lowerdeck
