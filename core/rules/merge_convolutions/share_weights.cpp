#include <algorithm>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/dense.h"
#include "core/rules/merge_convolutions/rules.h"
#include "core/tensor/element_gap.h"

namespace lowerdeck {
namespace {

bool holdsSameWeights(const Value& a, const Value& b) {
  return a.type == b.type && sameBytes(a.constant.load(), b.constant.load());
}

}  // namespace

// Layers that each got their own transposed or converted form of one tensor  =>  they share one
// Fuse counts the readers of a value to know whether changing it takes a copy. Those forms keep the
// tensor's name, so only weights of the same name are compared.
Outcome shareWeights(const Graph& graph, const Node& node, WeightsByName& seen) {
  const bool isLayer = node.as<nn::Conv>() || node.as<nn::ConvTranspose>() || node.as<nn::Dense>();
  if (!isLayer || !graph.constant(node.input(1))) return noMatch();
  const Value& own = graph.value(node.input(1));
  ValueIds& namesakes = seen[own.name];
  const auto shared = std::ranges::find_if(namesakes, [&](ValueId id) {
    return id == own.id || holdsSameWeights(graph.value(id), own);
  });
  if (shared == namesakes.end()) {
    namesakes.push_back(own.id);
    return noMatch();
  }
  if (*shared == own.id) return noMatch();

  PatchBuilder patch(graph, node);
  patch.replace(own.id, *shared);
  return patch.finish(Claim::Exact, "'{}' shares the weights '{}' ({}), as it does in the source.",
                      node.name, own.name, bytesText(own.constant.byteSize()));
}

}  // namespace lowerdeck
