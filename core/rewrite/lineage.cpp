#include "core/rewrite/lineage.h"

#include <algorithm>

#include "core/base/text.h"

namespace lowerdeck {
namespace {

bool shareASource(const Node& first, const Node& second) {
  return std::ranges::find_first_of(first.sources, second.sources) != first.sources.end();
}

// Of the nodes on one side of a patch, the one that stands for `node` of the other; or null.
const Node* relativeAmong(const std::vector<NodePtr>& side, const Node& node) {
  const Node* relative = nullptr;
  for (const NodePtr& other : side) {
    if (other->id == node.id) return other.get();
    if (shareASource(*other, node)) relative = other.get();
  }
  return relative;
}

struct Looks {
  std::string title;      // "Conv · Relu6"
  std::string precision;  // "int8, 96 scales"; empty in float.
};

Looks looksOf(const Timeline& timeline, const Node& node) {
  Operands operands;
  for (const ValueId input : node.inputs) operands.push_back(timeline.findValue(input));
  const OpDescription description = node.op.describe(operands);
  const Value* telling = timeline.findValue(description.filterAxis ? node.input(1) : node.output());
  if (!telling || !telling->type.quant) return {description.title};
  const TensorType& type = telling->type;
  return {description.title,
          nameOf(type.element) + ", " + countText(std::ssize(type.quant->scales), "scale")};
}

// The most telling thing that a step did to a node.
std::string turnText(const Timeline& timeline, const Step& step, const Node& node,
                     const Node* successor) {
  if (successor) {
    const Looks before = looksOf(timeline, node);
    const Looks after = looksOf(timeline, *successor);
    if (after.title != before.title) return after.title;
    if (after.precision != before.precision && !after.precision.empty()) return after.precision;
  }
  return std::string(step.rule.title);
}

}  // namespace

std::vector<std::string> sourceNamesOf(const Timeline& timeline, const Node& node) {
  std::vector<std::string> names;
  names.reserve(node.sources.size());
  for (const NodeId source : node.sources) names.push_back(timeline.sourceName(source));
  return names;
}

std::vector<NodeId> counterpartsIn(const Graph& graph, const Node& node) {
  if (graph.findNode(node.id)) return {node.id};
  std::vector<NodeId> counterparts;
  for (const Node* other : graph.nodes()) {
    if (shareASource(*other, node)) counterparts.push_back(other->id);
  }
  return counterparts;
}

std::optional<Derivation> traceTo(const Timeline& timeline, ValueId value, const Graph& graph) {
  Derivation trace{.from = value};
  while (!graph.findValue(trace.from)) {
    const Value* known = timeline.findValue(trace.from);
    if (!known || !known->derivation) return std::nullopt;
    trace = {known->derivation->from, composed(known->derivation->permutation, trace.permutation)};
  }
  return trace;
}

Permutation transposesSince(const Timeline& timeline, const Value& value, const Graph& graph) {
  Permutation permutation;
  for (const Value* link = &value; link && link->derivation && !graph.findValue(link->id);
       link = timeline.findValue(link->derivation->from)) {
    permutation = composed(link->derivation->permutation, permutation);
  }
  return permutation;
}

std::vector<Turn> futureOf(const Timeline& timeline, int64_t state, const Node& node) {
  std::vector<Turn> turns;
  for (const Node* current = &node; current;) {
    const std::optional<int64_t> next = nextStepTouching(timeline, state, {current->id});
    if (!next) break;
    const Step& step = timeline.step(*next);
    const Node* successor = relativeAmong(step.patch.added, *current);
    turns.push_back({*next, (successor ? successor : current)->id,
                     turnText(timeline, step, *current, successor)});
    current = successor;
    state = *next + 1;
  }
  return turns;
}

std::vector<Turn> pastOf(const Timeline& timeline, int64_t state, const Node& node) {
  std::vector<Turn> turns;
  for (const Node* current = &node; current;) {
    const std::optional<int64_t> index = previousStepTouching(timeline, state, {current->id});
    if (!index) break;
    const Step& step = timeline.step(*index);
    turns.push_back({*index, current->id, std::string(step.rule.title)});
    current = relativeAmong(step.patch.removed, *current);
    state = *index;
  }
  std::ranges::reverse(turns);
  return turns;
}

std::optional<int64_t> nextStepTouching(const Timeline& timeline, int64_t state,
                                        const std::vector<NodeId>& nodes) {
  std::optional<int64_t> first;
  for (const NodeId node : nodes) {
    const std::span<const int64_t> steps = timeline.stepsTouching(node);
    const auto next = std::ranges::lower_bound(steps, state);
    if (next != steps.end()) first = std::min(*next, first.value_or(*next));
  }
  return first;
}

std::optional<int64_t> previousStepTouching(const Timeline& timeline, int64_t state,
                                            const std::vector<NodeId>& nodes) {
  std::optional<int64_t> last;
  for (const NodeId node : nodes) {
    const std::span<const int64_t> steps = timeline.stepsTouching(node);
    const auto next = std::ranges::lower_bound(steps, state);
    if (next != steps.begin()) last = std::max(*std::prev(next), last.value_or(0));
  }
  return last;
}

const Graph* bodyHolding(const Graph& graph, NodeId node) {
  for (const Node* outer : graph.nodes()) {
    for (const Body& body : outer->bodies) {
      if (body.graph->findNode(node)) return body.graph.get();
      if (const Graph* inner = bodyHolding(*body.graph, node)) return inner;
    }
  }
  return nullptr;
}

}  // namespace lowerdeck
