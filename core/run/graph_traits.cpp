#include "core/run/graph_traits.h"

#include <algorithm>

namespace lowerdeck {

bool hasLargeWeights(const Graph& graph) {
  constexpr int64_t kMostBytesToCopy = int64_t{256} << 20;
  int64_t bytes = 0;
  for (const Value* value : graph.values())
    bytes += value->constant ? value->constant.byteSize() : 0;
  return bytes > kMostBytesToCopy;
}

bool computesInFloat32(const Graph& graph) {
  const auto isPlain = [&](const Value* value) {
    using enum ElementType;
    const ElementType element = value->type.element;
    return !value->type.quant && (element == Float32 || element == Int32 || element == Int64 ||
                                  element == Bool || graph.isInput(value->id));
  };
  return std::ranges::all_of(graph.values(), isPlain) &&
         std::ranges::all_of(graph.nodes(), [](const Node* node) { return node->bodies.empty(); });
}

}  // namespace lowerdeck
