#include <unordered_map>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// Adds the nodes of a body to a patch, once for each call. The copies share its constants.
class BodyCopier {
 public:
  BodyCopier(PatchBuilder& patch, const Node& owner, const Graph& body)
      : patch_(patch), body_(body) {
    for (size_t i = 0; i < body.captures().size(); ++i)
      outer_[body.captures()[i]] = owner.captures[i];
    for (const Value* value : body.values()) {
      if (!value->constant) continue;
      const ValueId id = outer_[value->id] = patch.constant(value->constant);
      patch.setName(id, value->name);
      if (value->type.quant) patch.setQuantization(id, value->type.element, *value->type.quant);
    }
  }

  ValueIds copy(const ValueIds& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) outer_[body_.inputs()[i].value] = inputs[i];
    for (const Node* inner : body_.executionOrder()) {
      Types types;
      for (const ValueId id : inner->outputs)
        types.push_back(id == ValueId::None ? TensorType() : body_.type(id));
      const ValueIds outputs =
          patch_.addCopy(*inner, translated(inner->inputs), translated(inner->captures), types);
      for (size_t i = 0; i < outputs.size(); ++i) outer_[inner->outputs[i]] = outputs[i];
    }
    return translated(outputValuesOf(body_));
  }

 private:
  ValueIds translated(ValueIds ids) const {
    for (ValueId& id : ids) id = outer_.at(id);
    return ids;
  }

  PatchBuilder& patch_;
  const Graph& body_;
  std::unordered_map<ValueId, ValueId> outer_{{ValueId::None, ValueId::None}};
};

// Whether a Loop's body gives the condition that it got, or a true constant.
bool goesOn(const Graph& body) {
  ValueId id = body.outputs()[0].value;
  for (const Node* node = body.producer(id); node; node = body.producer(id)) {
    const std::string type = node->op.typeName();
    if (type != "Cast" && type != "Reshape" && type != "Identity") return false;
    id = node->input(0);
  }
  return id == body.inputs()[1].value || constantScalar(body, id).value_or(0) != 0;
}

}  // namespace

// Loop with a constant count  =>  its body, that many times
Outcome unrollLoop(const Graph& graph, const Node& node) {
  constexpr int64_t kMostNodes = 20'000;
  if (!matchOnnx(node, "Loop") || node.bodies.size() != 1) return noMatch();
  const Graph& body = *node.bodies[0].graph;
  if (node.inputs.size() < 2 || body.inputs().size() != node.inputs.size() ||
      body.outputs().size() <= std::max(node.outputs.size(), node.inputs.size() - 2))
    return refuse("Its body does not fit its inputs and outputs.");
  const float count = constantScalar(graph, node.input(0)).value_or(0);
  if (count < 1 || constantScalar(graph, node.input(1)).value_or(0) == 0 || !goesOn(body))
    return decline("How often it runs is only known at run time.");
  if (count * static_cast<float>(body.nodeCount() + 1) > kMostNodes)
    return decline("Its {} runs would be more than {} nodes.", count, kMostNodes);

  PatchBuilder patch(graph, node);
  BodyCopier copier(patch, node, body);
  const size_t carried = node.inputs.size() - 2;
  ValueIds inputs = node.inputs;
  std::vector<ValueIds> stacks(node.outputs.size());
  for (int64_t run = 0; run < static_cast<int64_t>(count); ++run) {
    inputs[0] = patch.scalar(static_cast<double>(run), ElementType::Int64);
    const ValueIds results = copier.copy(inputs);
    std::copy_n(results.begin() + 1, carried, inputs.begin() + 2);
    for (size_t i = carried; i < stacks.size(); ++i)
      stacks[i].push_back(addOnnx(patch, "Unsqueeze", {results[i + 1], patch.int64s({0})}));
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    patch.replace(
        node.outputs[i],
        i < carried ? inputs[i + 2] : addOnnx(patch, "Concat", stacks[i], {{"axis", int64_t{0}}}));
  }
  return patch.finish(Claim::Exact,
                      "'{}' runs {} times, so as many copies of its body take its place.",
                      node.name, count);
}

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
  const ValueIds results = BodyCopier(patch, node, branch).copy({});
  for (size_t i = 0; i < node.outputs.size(); ++i) patch.replace(node.outputs[i], results[i]);
  return patch.finish(Claim::Exact,
                      "The condition of '{}' is always {}, so the {} of its {} take its place.",
                      node.name, *condition != 0, countText(branch.nodeCount(), "node"), taken);
}

}  // namespace lowerdeck
