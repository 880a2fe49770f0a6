#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/scale.h"
#include "core/ops/onnx/expr.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_normalizations/rules.h"

namespace lowerdeck {
namespace {

bool isFilledWith(const Constant& constant, float number) {
  return constant &&
         std::ranges::all_of(constant.load().toFloats(), [&](float x) { return x == number; });
}

}  // namespace

// InstanceNormalization or GroupNormalization
//   =>  Reshape to [batch, groups, rest] -> LayerNorm over the rest -> Reshape back -> Scale
// Instance normalization has a group for each channel.
Outcome mergeGroupNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "InstanceNormalization" && op->type != "GroupNormalization") ||
      node.inputs.size() != 3 || node.reads().size() != 3) {
    return noMatch();
  }
  const TensorType& data = graph.type(node.input(0));
  if (!data.ranked || (data.rank() > 1 && data.shape[1] == kFreeDim))
    return decline("Its input is {}; the channels must be fixed.", typeText(data));
  if (!isFloat(data.realElement())) return decline("Its input is {}, not float.", typeText(data));
  if (data.rank() < 2)
    return refuse("Its input is {}, which has no channels.", shapeText(data.shape));
  const int64_t channels = data.shape[1];
  const int64_t groups = op->type == "GroupNormalization" ? op->getInt("num_groups", 0) : channels;
  if (groups < 1 || channels % groups != 0) {
    return refuse("{} channels do not divide into {} groups.", channels, groups);
  }
  if (Outcome misfit = checkChannelParameters(graph, node); !misfit.declined.empty()) return misfit;

  PatchBuilder patch(graph, node);
  const Expr x(patch, node.input(0));
  const int64_t groupSize =
      elementCount(withSize(withSize(data.shape, 0, 1), 1, channels / groups));
  const Expr rows = x.reshape({std::max<int64_t>(data.shape[0], 0), groups, groupSize});
  const Expr normalized(patch,
                        patch.rewrite(nn::LayerNorm{{2}, op->getFloat("epsilon", 1e-5F)}, {rows}));
  ValueIds inputs = node.inputs;
  inputs[0] = normalized.reshapeLike(x);
  const Constant factors = graph.constant(inputs[1]);
  const Constant offsets = graph.constant(inputs[2]);
  const nn::Scale scale{1, op->type};
  std::string_view ending = ", then a scale for each channel";
  if (isFilledWith(factors, 1) && isFilledWith(offsets, 0)) {
    patch.replace(node.output(), inputs[0]);
    ending = "; its scale of 1 and bias of 0 are left out";
  } else if (factors && offsets) {
    patch.replace(node.output(), patch.add(scale, inputs));
  } else {
    patch.replace(node.output(), TRY(scale.spell(patch, inputs, 1))[0]);
    ending = ", then a Mul and an Add by its run-time scale and bias";
  }
  return patch.finish(Claim::Rounding, "'{}' is now a layer norm over {} of {} values{}.",
                      node.name, countText(groups, "group"), shapeText({groupSize}), ending);
}

}  // namespace lowerdeck
