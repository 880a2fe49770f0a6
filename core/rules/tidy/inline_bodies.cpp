
#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/body_copier.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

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

bool bodyFitsLoop(const Node& loop) {
  const Graph& body = *loop.bodies.at(0).graph;
  const size_t inputs = std::max<size_t>(loop.inputs.size(), 2);
  return body.inputs().size() == inputs &&
         body.outputs().size() > std::max(loop.outputs.size(), inputs - 2);
}

// Loop with a constant count  =>  its body, that many times
Outcome unrollLoop(const Graph& graph, const Node& node, int64_t mostRuns) {
  constexpr int64_t kMostNodes = 20'000;
  if (!matchOnnx(node, "Loop") || node.bodies.size() != 1) return noMatch();
  const Graph& body = *node.bodies[0].graph;
  if (!bodyFitsLoop(node)) return refuse("Its body does not fit its inputs and outputs.");
  const float count = constantScalar(graph, node.input(0)).value_or(0);
  if (count < 1 || (node.hasInput(1) && constantScalar(graph, node.input(1)).value_or(0) == 0) ||
      !goesOn(body))
    return decline("How often it runs is only known at run time.");
  if (count * static_cast<float>(body.nodeCount() + 1) > kMostNodes)
    return decline("Its {} runs would be more than {} nodes.", count, kMostNodes);
  if (count > static_cast<float>(mostRuns)) return decline("It runs more than {} times.", mostRuns);

  PatchBuilder patch(graph, node);
  BodyCopier copier(patch, node, body);
  ValueIds inputs = node.inputs;
  inputs.resize(body.inputs().size());
  inputs[1] = patch.scalar(1, ElementType::Bool);
  const size_t carried = inputs.size() - 2;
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
