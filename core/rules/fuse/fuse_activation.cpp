#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/fuse/layer.h"
#include "core/rules/fuse/rules.h"

namespace lowerdeck {

// Layer -> Relu, or Clip to [0, 6], [0, inf] or [-1, 1]  =>  Layer with that activation
Outcome fuseActivation(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "Relu") && !matchOnnx(node, "Clip")) return noMatch();
  const std::optional<FusableLayer> layer = fusableLayerOf(graph, graph.producer(node.input(0)));
  if (!layer) return noMatch();
  const Node& target = *layer->node;

  ClampRange range = TRY(clampRangeOf(graph, node));
  if (layer->activation == Activation::Relu && range.high > 0) {
    range.low = std::max(range.low, 0.0F);  // Relu and then Clip to [0, 6] is Relu6.
  } else if (layer->activation != Activation::None) {
    return decline("'{}' already ends in {}.", target.name, nameOf(layer->activation));
  }
  const std::optional<Activation> activation = activationFor(range.low, range.high);
  if (!activation) {
    return decline("The range is [{}, {}]; a layer can clamp to [0, inf], [0, 6] or [-1, 1].",
                   range.low, range.high);
  }
  TRY(requireSoleUser(graph, node.input(0), node));

  PatchBuilder patch(graph, target);
  patch.replace(node.output(),
                patch.rewrite(withActivation(target.op, *activation), target.inputs));
  return patch.finish(Claim::Exact, "The {} '{}' is now the {} activation of '{}'.",
                      node.as<OnnxOp>()->type, node.name, nameOf(*activation), target.name);
}

}  // namespace lowerdeck
