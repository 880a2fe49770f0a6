#include "core/rules/fuse/rules.h"
#include "core/rules/passes.h"

namespace lowerdeck {

Result<void> fuse(Rewriter& rewriter, const PassOptions& options) {
  const auto withSharing = [&](auto rule) {
    return [rule, sharing = options.sharedWeights](const Graph& graph, const Node& node) {
      return rule(graph, node, sharing);
    };
  };
  return rewriter.run({
      {{"fold-scale", "Fold scale or bias into layer", "Fold into"},
       withSharing(foldScaleIntoLayer)},
      {{"fold-scale-forward", "Fold scale into next layer", "Scale into"},
       withSharing(foldScaleIntoNextLayer)},
      {{"fold-pad", "Fold padding into convolution", "Pad into"}, foldPadIntoConv},
      {{"fuse-activation", "Fuse activation into layer", "Activation into"}, fuseActivation},
      {{"unfold-layer-norm", "Fold reshapes into layer normalization", "Reshapes into"},
       unfoldLayerNorm},
  });
}

}  // namespace lowerdeck
