#include "core/base/text.h"
#include "core/rules/merge_normalizations/rules.h"
#include "core/rules/passes.h"

namespace lowerdeck {

Result<void> mergeNormalizations(Rewriter& rewriter, const PassOptions& /*options*/) {
  // Patterns first, so that they do not find what the other rules have just decomposed.
  TRY(rewriter.run({
      {{"recognise-layer-norm", "Recognise layer normalization", "LayerNorm at"},
       recogniseLayerNorm},
      {{"absorb-into-layer-norm", "Absorb gamma or beta", "Absorb into"}, absorbIntoLayerNorm},
      {{"remove-nan-guard", "Remove a needless NaN guard", "Remove"}, removeNanGuard},
      {{"recognise-gelu", "Recognise GELU", "GELU at"}, recogniseGelu},
      {{"recognise-hard-swish", "Recognise hard-swish", "HardSwish at"}, recogniseHardSwish},
  }));
  return rewriter.run({
      {{"merge-batch-norm", "Batch normalization to scale", "Scale for"}, mergeBatchNorm},
      {{"merge-group-norm", "Instance or group normalization to layer normalization", "Merge"},
       mergeGroupNorm},
      {{"merge-layer-norm", "Merge layer normalization", "Merge"}, mergeLayerNorm},
      {{"decompose-mean-variance-norm", "Decompose mean-variance normalization", "Decompose"},
       decomposeMeanVarianceNorm},
      {{"decompose-lp-norm", "Decompose Lp normalization", "Decompose"}, decomposeLpNorm},
      {{"decompose-rms-norm", "Decompose RMS normalization", "Decompose"}, decomposeRmsNorm},
  });
}

Outcome checkChannelParameters(const Graph& graph, const Node& node) {
  const int64_t channels = graph.shape(node.input(0))[1];
  for (const ValueId id : std::span(node.inputs).subspan(1)) {
    if (!graph.type(id).hasStaticShape()) {
      return decline("The shape of '{}' is not known.", graph.value(id).name);
    }
    if (graph.shape(id) != Shape{channels}) {
      return refuse("'{}' has the shape {}, but the input has {}.", graph.value(id).name,
                    shapeText(graph.shape(id)), countText(channels, "channel"));
    }
  }
  return noMatch();
}

}  // namespace lowerdeck
