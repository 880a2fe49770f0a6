#include <limits>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {

// LpNormalization  =>  x / norm
// The sum is at least the smallest float, so a zero vector stays zero, and one whose squares
// underflow does not blow up.
Outcome decomposeLpNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "LpNormalization");
  if (!op || !node.hasInput(0)) return noMatch();
  const int64_t p = op->getInt("p", 2);
  if (p != 1 && p != 2) return refuse("p is {}; LpNormalization is defined for 1 and 2.", p);
  const int64_t axis = TRY(axisOf(graph, node, -1));

  PatchBuilder patch(graph, node);
  const ValueId x = node.input(0);
  const ValueId terms = p == 1 ? addOnnx(patch, "Abs", {x}) : addOnnx(patch, "Mul", {x, x});
  ValueId norm = addOnnx(patch, "ReduceSum", {terms, patch.int64s({axis}, "axes")});
  norm = addOnnx(patch, "Max", {norm, patch.scalar(std::numeric_limits<float>::min())});
  if (p == 2) norm = addOnnx(patch, "Sqrt", {norm});
  patch.replace(node.output(), addOnnx(patch, "Div", {x, norm}));
  return patch.finish(Claim::Rounding, "'{}' is now a division by the L{} norm along axis {}.",
                      node.name, p, axis);
}

}  // namespace lowerdeck
