#include <unordered_map>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// If on a constant condition  =>  the nodes of the branch that it takes
Outcome inlineIf(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "If")) return noMatch();
  const std::optional<float> condition = constantScalar(graph, node.input(0));
  if (!condition) {
    return decline(
        "Its condition is only known at run time. If an input decides it, fix that "
        "input's value or shape.");
  }
  const std::string taken = *condition != 0 ? "then_branch" : "else_branch";
  const auto body = std::ranges::find(node.bodies, taken, &Body::attribute);
  if (body == node.bodies.end() || body->graph->outputs().size() < node.outputs.size() ||
      !body->graph->inputs().empty()) {
    return refuse("Its {} is missing, or does not fit its {}.", taken,
                  countText(std::ssize(node.outputs), "output"));
  }
  const Graph& branch = *body->graph;

  PatchBuilder patch(graph, node);
  std::unordered_map<ValueId, ValueId> outer;
  for (size_t i = 0; i < branch.captures().size(); ++i)
    outer[branch.captures()[i]] = node.captures[i];
  outer[ValueId::None] = ValueId::None;
  for (const Value* value : branch.values()) {
    if (!value->constant) continue;
    outer[value->id] = patch.constant(value->constant);
    patch.setName(outer[value->id], value->name);
  }
  const auto translate = [&](ValueIds ids) {
    for (ValueId& id : ids) id = outer.at(id);
    return ids;
  };
  for (const Node* inner : branch.executionOrder()) {
    Types types;
    for (const ValueId id : inner->outputs) {
      types.push_back(id == ValueId::None ? TensorType() : branch.type(id));
    }
    const ValueIds outputs =
        patch.addCopy(*inner, translate(inner->inputs), translate(inner->captures), types);
    for (size_t i = 0; i < outputs.size(); ++i) outer[inner->outputs[i]] = outputs[i];
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    patch.replace(node.outputs[i], outer.at(branch.outputs()[i].value));
  }
  return patch.finish(Claim::Exact,
                      "The condition of '{}' is always {}, so the {} of its {} take its place.",
                      node.name, *condition != 0, countText(branch.nodeCount(), "node"), taken);
}

}  // namespace lowerdeck
