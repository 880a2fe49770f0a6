#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {

// MeanVarianceNormalization  =>  (x - mean) / (sqrt(variance) + 1e-9)
// The specification adds its epsilon outside the root, so this is no layer norm.
Outcome decomposeMeanVarianceNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "MeanVarianceNormalization");
  if (!op || !node.hasInput(0)) return noMatch();
  const TensorType& data = graph.type(node.input(0));
  if (!data.ranked) return decline("The rank of its input is not known.");
  Ints axes = op->getInts("axes", {0, 2, 3});
  for (int64_t& axis : axes) {
    const Result<int64_t> resolved = normalizeAxis(axis, data.rank());
    if (!resolved) return refuse("{}", resolved.error().message);
    axis = *resolved;
  }

  PatchBuilder patch(graph, node);
  const ValueId over = patch.int64s(axes, "axes");
  const ValueId mean = addOnnx(patch, "ReduceMean", {node.input(0), over});
  const ValueId centred = addOnnx(patch, "Sub", {node.input(0), mean});
  const ValueId variance =
      addOnnx(patch, "ReduceMean", {addOnnx(patch, "Mul", {centred, centred}), over});
  const ValueId deviation =
      addOnnx(patch, "Add", {addOnnx(patch, "Sqrt", {variance}), patch.scalar(1e-9)});
  patch.replace(node.output(), addOnnx(patch, "Div", {centred, deviation}));
  return patch.finish(Claim::Rounding,
                      "'{}' is now (x − mean) / (deviation + 1e-9) over axes [{}].", node.name,
                      listText(axes));
}

}  // namespace lowerdeck
