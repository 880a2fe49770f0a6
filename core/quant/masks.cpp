#include "core/quant/masks.h"

#include "core/ops/tfl/builtin.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

bool appliesMask(const Graph& graph, const Node* node) {
  constexpr float kMaskValue = -1000;  // Exporters write -1e4 or less.
  if (!node || !tfl::isOneOf(*node, {Builtin::Add, Builtin::SelectV2})) return false;
  return std::ranges::any_of(node->inputs, [&](ValueId id) {
    const Constant constant = graph.constant(id);
    if (!constant || constant.element() != ElementType::Float32) return false;
    const Summary values = summarize(constant.load().data<float>());
    return values.min <= kMaskValue || values.notFinite > 0;
  });
}

}  // namespace

std::unordered_set<NodeId> findMaskedNodes(const Graph& graph) {
  std::unordered_set<NodeId> found;
  for (const Node* softmax : graph.nodes()) {
    if (tfl::builtinOf(softmax->op) != Builtin::Softmax) continue;
    std::vector<NodeId> path{softmax->id};
    const Node* node = graph.producer(softmax->input(0));
    while (node && tfl::isOneOf(*node, {Builtin::Reshape, Builtin::Transpose})) {
      path.push_back(node->id);
      node = graph.producer(node->input(0));
    }
    if (!appliesMask(graph, node)) continue;
    found.insert(node->id);
    found.insert(path.begin(), path.end());
  }
  return found;
}

}  // namespace lowerdeck
