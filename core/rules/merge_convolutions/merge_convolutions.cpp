#include "core/rules/merge_convolutions/quantized/rules.h"
#include "core/rules/merge_convolutions/rules.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

Result<void> mergeConvolutions(Rewriter& rewriter, const PassOptions& /*options*/) {
  const int64_t start = rewriter.timeline().stepCount();
  TRY(rewriter.run({{{"expand-qlinear", "Expand quantized operator", "Expand"}, expandQLinear}}));
  // Shapes behind operators that libonnx does not know have only now become known.
  if (rewriter.timeline().stepCount() > start) TRY(rewriter.run(tidyingRules()));
  TRY(rewriter.run({
      {{"move-real-values", "Carry scale through", "Scale through"}, moveRealValues},
      {{"keep-constant-scales", "Keep scales of constant", "Scales of"}, keepScalesOfConstant},
      {{"keep-activation-scale", "Keep scale of activation", "Scale of"}, keepScalesOfActivation},
  }));
  TRY(rewriter.run({
      {{"merge-conv", "Merge convolution", "Merge"}, mergeConv},
      {{"merge-conv-transpose", "Merge transposed convolution", "Merge"}, mergeConvTranspose},
      {{"merge-dense", "Merge dense layer", "Merge"}, mergeDense},
      kFoldConstants,
  }));
  TRY(rewriter.run({
      {{"work-on-codes", "Merge quantized operator", "int8 for"}, workOnCodes},
      {{"merge-requantize", "Merge requantization", "Merge"}, mergeRequantize},
  }));
  TRY(rewriter.run({
      {{"dequantize-constants", "Dequantize constants", "Float constants for"},
       dequantizeConstants},
      kFoldConstants,
  }));
  WeightsByName seen;
  const auto share = [&](const Graph& graph, const Node& node) {
    return shareWeights(graph, node, seen);
  };
  return rewriter.run({{{"share-weights", "Share weights", "Weights of"}, share}});
}

std::string mergedOperandsText(const Graph& graph, const Node& node) {
  const auto kind = [&](size_t index) {
    return graph.constant(node.input(index)) ? "constant" : "run-time";
  };
  return fmt::format("{} weights of {} and {}", kind(1), shapeText(graph.shape(node.input(1))),
                     node.hasInput(2) ? fmt::format("a {} bias", kind(2)) : "no bias");
}

}  // namespace lowerdeck
