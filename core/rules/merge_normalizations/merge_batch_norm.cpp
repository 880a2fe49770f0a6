#include <cmath>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/scale.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_normalizations/rules.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// factor = gamma / sqrt(variance + epsilon), offset = beta - mean * factor
Outcome scaleByConstants(const Graph& graph, const Node& node, float epsilon) {
  const auto read = [&](size_t index) {
    return graph.constant(node.input(index)).load().toFloats();
  };
  std::vector<float> factors = read(1);
  std::vector<float> offsets = read(2);
  const std::vector<float> means = read(3);
  const std::vector<float> variances = read(4);
  for (size_t c = 0; c < factors.size(); ++c) {
    const double factor = factors[c] / std::sqrt(static_cast<double>(variances[c]) + epsilon);
    factors[c] = static_cast<float>(factor);
    offsets[c] = static_cast<float>(offsets[c] - means[c] * factor);
    if (!std::isfinite(factors[c]) || !std::isfinite(offsets[c])) {
      return refuse("Channel {} has variance {} and mean {}, which give no finite result.", c,
                    variances[c], means[c]);
    }
  }

  PatchBuilder patch(graph, node);
  patch.replace(node.output(),
                patch.rewrite(nn::Scale{1, "BatchNormalization"},
                              {node.input(0), patch.constant(Tensor::list(factors), "factors"),
                               patch.constant(Tensor::list(offsets), "offsets")}));
  const Summary range = summarize(factors);
  return patch.finish(Claim::Rounding,
                      "'{}' is now a factor ({:.3g} to {:.3g}) and an offset for each of its {}.",
                      node.name, range.min, range.max, countText(std::ssize(factors), "channel"));
}

Outcome scaleAtRunTime(const Graph& graph, const Node& node, float epsilon) {
  PatchBuilder patch(graph, node);
  const ValueId guarded = addOnnx(patch, "Add", {node.input(4), patch.scalar(epsilon)});
  const ValueId factors = addOnnx(patch, "Div", {node.input(1), addOnnx(patch, "Sqrt", {guarded})});
  const ValueId offsets =
      addOnnx(patch, "Sub", {node.input(2), addOnnx(patch, "Mul", {node.input(3), factors})});
  patch.replace(node.output(),
                TRY(nn::Scale{}.spell(patch, {node.input(0), factors, offsets}, 1))[0]);
  return patch.finish(
      Claim::Rounding,
      "'{}' has run-time parameters, so it is now a Mul and an Add computed from them.", node.name);
}

}  // namespace

// BatchNormalization  =>  nn.Scale, which Fuse can fold into a neighbour
Outcome mergeBatchNorm(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "BatchNormalization");
  if (!op || node.inputs.size() != 5 || node.reads().size() != 5) return noMatch();
  if (op->getInt("training_mode", 0) != 0 || node.outputs.size() > 1) {
    return decline("It is in training mode. Export the model in evaluation mode.");
  }
  const TensorType& data = graph.type(node.input(0));
  if (data.rank() < 2 || data.shape[1] < 0) return decline("The number of channels is not known.");
  const auto parameters = std::span(node.inputs).subspan(1);
  if (Outcome misfit = checkChannelParameters(graph, node); !misfit.declined.empty()) return misfit;
  const float epsilon = op->getFloat("epsilon", 1e-5F);
  const auto isConstant = [&](ValueId id) { return static_cast<bool>(graph.constant(id)); };
  return std::ranges::all_of(parameters, isConstant) ? scaleByConstants(graph, node, epsilon)
                                                     : scaleAtRunTime(graph, node, epsilon);
}

}  // namespace lowerdeck
