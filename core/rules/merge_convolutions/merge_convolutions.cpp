#include "core/rules/merge_convolutions/rules.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

Result<void> mergeConvolutions(Rewriter& rewriter, const PassOptions& /*options*/) {
  return rewriter.run({
      {{"merge-conv", "Merge convolution", "Merge"}, mergeConv},
      {{"merge-conv-transpose", "Merge transposed convolution", "Merge"}, mergeConvTranspose},
      {{"merge-dense", "Merge dense layer", "Merge"}, mergeDense},
      kFoldConstants,
  });
}

std::string mergedOperandsText(const Graph& graph, const Node& node) {
  const auto kind = [&](size_t index) {
    return graph.constant(node.input(index)) ? "constant" : "run-time";
  };
  return fmt::format("{} weights of {} and {}", kind(1), shapeText(graph.shape(node.input(1))),
                     node.hasInput(2) ? fmt::format("a {} bias", kind(2)) : "no bias");
}

}  // namespace lowerdeck
