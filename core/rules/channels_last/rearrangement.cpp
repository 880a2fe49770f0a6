#include "core/rules/channels_last/rearrangement.h"

#include <deque>
#include <ranges>

#include "core/ops/onnx/parameters.h"

namespace lowerdeck {
namespace {

// `size` elements of the original, `stride` apart.
struct Stretch {
  int64_t size = 1;
  int64_t stride = 1;
};

void appendStretch(std::deque<Stretch>& stretches, Stretch next) {
  if (stretches.empty() || stretches.back().stride != next.size * next.stride)
    return stretches.push_back(next);
  stretches.back() = {stretches.back().size * next.size, next.stride};
}

std::optional<std::deque<Stretch>> transposedStretches(std::deque<Stretch> stretches,
                                                       const Rearrangement& transpose) {
  std::vector<std::vector<Stretch>> axes;
  for (int64_t left : transpose.shape) {
    axes.emplace_back();
    while (left > 1) {
      Stretch& next = stretches.front();
      const int64_t taken = std::min(left, next.size);
      if (left % taken != 0 || next.size % taken != 0) return std::nullopt;
      left /= taken;
      next.size /= taken;
      axes.back().push_back({taken, next.stride * next.size});
      if (next.size == 1) stretches.pop_front();
    }
  }
  stretches.clear();
  for (const int64_t axis : transpose.permutation) {
    for (const Stretch& stretch : axes[axis]) appendStretch(stretches, stretch);
  }
  return stretches;
}

}  // namespace

std::optional<Rearrangement> combined(const Transposes& inOrder) {
  if (inOrder.empty()) return Rearrangement();
  std::optional<std::deque<Stretch>> stretches{{Stretch{elementCount(inOrder[0].shape), 1}}};
  for (const Rearrangement& transpose : inOrder) {
    stretches = transposedStretches(std::move(*stretches), transpose);
    if (!stretches) return std::nullopt;
  }
  Permutation back = identityPermutation(std::ssize(*stretches));
  std::ranges::sort(back, std::greater(), [&](int64_t at) { return (*stretches)[at].stride; });
  Rearrangement result{.permutation = inverseOf(back)};
  for (const int64_t at : back) result.shape.push_back((*stretches)[at].size);
  return result;
}

std::vector<const Node*> moversBefore(const Graph& graph, ValueId id) {
  constexpr size_t kLongest = 12;
  const TensorType& type = graph.type(id);
  std::vector<const Node*> movers;
  if (!type.hasStaticShape() || elementCount(type.shape) == 0) return movers;
  for (const Node* node = graph.producer(id); movers.size() < kLongest;
       node = graph.producer(node->input(0))) {
    const bool moves =
        matchOnnx(node, "Reshape") || (matchOnnx(node, "Transpose") && permutationOf(graph, *node));
    if (!moves) break;
    const TensorType& from = graph.type(node->input(0));
    if (!from.hasStaticShape() || elementCount(from.shape) != elementCount(type.shape) ||
        from.quant != type.quant || (from.quant && from.quant->perChannel()))
      break;
    movers.push_back(node);
  }
  return movers;
}

Transposes transposesOf(const Graph& graph, std::span<const Node* const> lastFirst) {
  Transposes transposes;
  for (const Node* node : lastFirst | std::views::reverse) {
    if (matchOnnx(node, "Transpose"))
      transposes.push_back({graph.shape(node->input(0)), permutationOf(graph, *node).take()});
  }
  return transposes;
}

}  // namespace lowerdeck
