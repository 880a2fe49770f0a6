#include <algorithm>
#include <ranges>
#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/expr.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/expand/rules.h"

namespace lowerdeck {
namespace {

using Elements = std::vector<Expr>;

// `extra` is 1 where the place after the last element counts too.
Result<int64_t> positionIn(const Graph& graph, ValueId id, const Elements& elements,
                           int64_t extra) {
  const std::optional<Ints> given = constantInts(graph, id);
  if (!given || given->size() != 1) return fail("Its position is only known at run time.");
  const int64_t position =
      given->front() < 0 ? given->front() + std::ssize(elements) : given->front();
  if (position >= 0 && position < std::ssize(elements) + extra) return position;
  return fail("Position {} is outside a sequence of {}.", given->front(), elements.size());
}

Result<Elements> partsOf(PatchBuilder& patch, const Graph& graph, const Node& split) {
  constexpr int64_t kMostParts = 4096;
  const Expr x(patch, split.input(0));
  const int64_t axis = TRY(axisOf(graph, split, 0));
  const int64_t size = x.type().shape[axis];
  const std::optional<Ints> given =
      split.hasInput(1) ? constantInts(graph, split.input(1)) : Ints{1};
  if (!given) return fail("The sizes of the parts of '{}' are only known at run time.", split.name);
  Ints sizes = *given;
  if (!split.hasInput(1) || graph.shape(split.input(1)).empty()) {
    if (size == kFreeDim || sizes[0] < 1 || size / sizes[0] > kMostParts)
      return fail("'{}' has no small, fixed number of parts.", split.name);
    sizes.assign((size + sizes[0] - 1) / sizes[0], int64_t{sizes[0]});
  }
  const bool dropsAxis = !split.hasInput(1) && split.as<OnnxOp>()->getInt("keepdims", 1) == 0;
  Elements parts;
  parts.reserve(sizes.size());
  for (int64_t start = 0; const int64_t length : sizes) {
    parts.push_back(dropsAxis ? x.at(axis, start) : x.slice(axis, start, start + length));
    start += length;
  }
  return parts;
}

Result<Elements> elementsOf(PatchBuilder& patch, const Graph& graph, ValueId sequence) {
  std::vector<const Node*> changes;
  const Node* node = graph.producer(sequence);
  for (; matchOnnx(node, "SequenceInsert") || matchOnnx(node, "SequenceErase");
       node = graph.producer(node->input(0)))
    changes.push_back(node);

  Elements elements;
  if (matchOnnx(node, "SplitToSequence")) {
    elements = TRY(partsOf(patch, graph, *node));
  } else if (matchOnnx(node, "SequenceConstruct") || matchOnnx(node, "SequenceEmpty")) {
    for (const ValueId id : node->inputs) elements.emplace_back(patch, id);
  } else {
    return fail("What its sequence holds is only known at run time.");
  }
  patch.relyOn(*node);
  for (const Node* change : changes | std::views::reverse) {
    patch.relyOn(*change);
    if (matchOnnx(change, "SequenceInsert")) {
      const int64_t position = change->hasInput(2)
                                   ? TRY(positionIn(graph, change->input(2), elements, 1))
                                   : std::ssize(elements);
      elements.emplace(elements.begin() + position, patch, change->input(1));
    } else if (elements.empty()) {
      return fail("'{}' erases from an empty sequence.", change->name);
    } else {
      elements.erase(change->hasInput(1)
                         ? elements.begin() + TRY(positionIn(graph, change->input(1), elements, 0))
                         : elements.end() - 1);
    }
  }
  return elements;
}

}  // namespace

// SequenceAt, SequenceLength or ConcatFromSequence, of a sequence with constant positions  =>  its
// tensors
Outcome dissolveSequence(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "SequenceAt" && op->type != "SequenceLength" &&
              op->type != "ConcatFromSequence"))
    return noMatch();
  PatchBuilder patch(graph, node);
  Elements elements = TRY(elementsOf(patch, graph, node.input(0)));
  if (op->type == "SequenceAt") {
    patch.replace(node.output(), elements[TRY(positionIn(graph, node.input(1), elements, 0))]);
  } else if (op->type == "SequenceLength") {
    patch.replace(node.output(), patch.constant(Tensor::scalar<int64_t>(std::ssize(elements))));
  } else {
    if (elements.empty()) return decline("Its sequence is empty.");
    const int64_t axis = op->getInt("axis", 0);
    for (Expr& element : elements)
      element = op->getInt("new_axis", 0) != 0 ? element.unsqueeze({axis}) : element;
    patch.replace(node.output(), concat(elements, axis));
  }
  return patch.finish(Claim::Exact, "The {} '{}' now does without its sequence of {}.", op->type,
                      node.name, countText(std::ssize(elements), "tensor"));
}

}  // namespace lowerdeck
