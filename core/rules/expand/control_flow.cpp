#include <algorithm>
#include "core/backend/backend.h"
#include "core/base/text.h"
#include "core/graph/bodies.h"
#include "core/ops/nn/if.h"
#include "core/ops/onnx/expr.h"
#include "core/rules/expand/rules.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/body_copier.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// Copies a body as one that captures nothing: it takes its captures as further inputs, and gives
// them back.
Graph standingAlone(const Graph& body) {
  GraphParts parts{
      .inputs = body.inputs(), .outputs = body.outputs(), .ids = body.ids(), .info = body.info()};
  for (const Node* node : body.nodes()) parts.nodes.push_back(*node);
  for (const Value* value : body.values()) parts.values.push_back(*value);
  for (const ValueId id : body.captures()) {
    parts.inputs.push_back({fmt::format("input_{}", parts.inputs.size()), id});
    parts.outputs.push_back({fmt::format("output_{}", parts.outputs.size()), id});
  }
  return Graph(std::move(parts));
}

// Takes a body through the passes, up to the one of that name.
Result<Timeline> converted(const Graph& body, PassOptions options, std::string_view last,
                           const Task& task) {
  options.ioLayout = IoLayout::Source;
  Timeline timeline(body);
  for (const FloatPass& pass : kFloatPasses) {
    Rewriter rewriter(timeline, pass.info, task);
    if (&pass == kFloatPasses.data()) {
      TRY(rewriter.run(tidyingRules()));
      TRY(rewriter.run({kCheckNode}));
    } else {
      TRY(pass.run(rewriter, options));
    }
    rewriter.finish();
    if (pass.info.name == last) break;
  }
  return timeline;
}

Result<void> checkLowered(const Timeline& timeline, Target target) {
  const Graph& body = timeline.result();
  for (const Node* node : body.executionOrder()) {
    if (!node->is(OpKind::None)) {
      TRY(target->backend()
              .checkRuns(target, body, *node)
              .context("In its body, '{}'", node->name));
      continue;
    }
    std::string reason = fmt::format("There is no rule that lowers {}.", node->op.typeName());
    for (const PassRecord& pass : timeline.passes()) {
      for (const Declined& declined : pass.declined)
        reason = declined.node == node->id ? declined.reason : reason;
    }
    return fail("In its body, '{}': {}", node->name, reason);
  }
  return {};
}

// The types of what a Loop carries and then of what it stacks, in any round.
Result<Types> typesInLoop(const Graph& graph, const Node& loop, const PassOptions& options,
                          const Task& task) {
  Types carried;
  for (size_t i = 2; i < loop.inputs.size(); ++i)
    carried.push_back({graph.type(loop.inputs[i]).element,
                       graph.shape(loop.inputs[i]),
                       {},
                       graph.type(loop.inputs[i]).ranked});
  for (;;) {
    PatchBuilder trial(graph, loop);
    ValueIds inputs{trial.placeholder("round", {ElementType::Int64}),
                    trial.placeholder("goes_on", {ElementType::Bool})};
    for (const TensorType& type : carried) inputs.push_back(trial.placeholder("carried", type));
    ValueIds captures;
    const ValueIds outputs = BodyCopier(trial, loop, *loop.bodies[0].graph).copy(inputs);
    const Graph body = TRY(converted(standingAlone(trial.takeBody(0, inputs, outputs, captures)),
                                     options, kExpandPass.name, task))
                           .result();

    Types types;
    for (size_t i = 1; i < outputs.size(); ++i) {
      const TensorType& given = body.type(body.outputs()[i].value);
      TensorType& type = types.emplace_back(TensorType{given.element, given.shape});
      const TensorType& before = i <= carried.size() ? carried[i - 1] : given;
      if (!given.ranked || !before.ranked || given.rank() != before.rank())
        return fail("Its body gives '{}' no fixed rank.", loop.bodies[0].graph->outputs()[i].name);
      for (int64_t axis = 0; axis < type.rank(); ++axis)
        type.shape[axis] = given.shape[axis] == before.shape[axis] ? given.shape[axis] : kFreeDim;
    }
    if (std::equal(carried.begin(), carried.end(), types.begin())) return types;
    std::copy_n(types.begin(), carried.size(), carried.begin());
  }
}

}  // namespace

// If on a run-time condition  =>  the nodes of both branches, and an nn.If that takes their results
Outcome flattenIf(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "If")) return noMatch();
  PatchBuilder patch(graph, node);
  ValueIds inputs{node.input(0)};
  int64_t count = 0;
  for (const std::string name : {"then_branch", "else_branch"}) {
    const auto body = std::ranges::find(node.bodies, name, &Body::attribute);
    if (body == node.bodies.end() || body->graph->outputs().size() < node.outputs.size() ||
        !body->graph->inputs().empty())
      return refuse("Its {} is missing, or does not fit its outputs.", name);
    std::copy_n(BodyCopier(patch, node, *body->graph).copy({}).begin(), node.outputs.size(),
                std::back_inserter(inputs));
    count += body->graph->nodeCount();
  }
  const ValueIds results =
      patch.rewriteMany(nn::If{}, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) patch.replace(node.outputs[i], results[i]);
  return patch.finish(
      Claim::Exact,
      "The {} in the branches of '{}' now stand in the graph, where the passes reach them.",
      countText(count, "node"), node.name);
}

// Scan  =>  a Loop that gathers its inputs at the number of the round
Outcome scanAsLoop(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "Scan");
  if (!op || node.bodies.size() != 1) return noMatch();
  const Graph& body = *node.bodies[0].graph;
  const int64_t scanned = op->getInt("num_scan_inputs", 0);
  const int64_t states = std::ssize(node.inputs) - scanned;
  if (scanned < 1 || states < 0 ||
      node.reads().size() != node.inputs.size() + node.captures.size() ||
      body.inputs().size() != node.inputs.size() ||
      std::ssize(body.outputs()) < std::max(states, std::ssize(node.outputs)))
    return refuse("Its body does not fit its inputs and outputs.");
  const auto listed = [&](const char* name, int64_t index) {
    const Ints list = op->getInts(name);
    return index < std::ssize(list) ? list[index] : 0;
  };

  PatchBuilder patch(graph, node);
  const Expr count =
      Expr(patch, node.inputs[states]).size(listed("scan_input_axes", 0)).reshape(Shape());
  ValueIds inputs{count, patch.scalar(1, ElementType::Bool)};
  inputs.insert(inputs.end(), node.inputs.begin(), node.inputs.begin() + states);

  const size_t mark = patch.beginBody();
  const Expr round(patch, patch.placeholder("round", {ElementType::Int64}));
  ValueIds inner{round, patch.placeholder("goes_on", {ElementType::Bool})};
  for (int64_t i = 0; i < states; ++i)
    inner.push_back(patch.placeholder("state", graph.type(node.inputs[i])));
  ValueIds given(inner.begin() + 2, inner.end());
  for (int64_t i = 0; i < scanned; ++i)
    given.push_back(Expr(patch, node.inputs[states + i])
                        .gather(listed("scan_input_directions", i) != 0 ? -1 - round : round,
                                listed("scan_input_axes", i)));
  ValueIds outputs = BodyCopier(patch, node, body).copy(given);
  Types types;
  for (const ValueId id : outputs) types.push_back(TensorType::unranked(patch.type(id).element));
  outputs.insert(outputs.begin(), inner[1]);
  ValueIds captures;
  const Graph rounds = patch.takeBody(mark, inner, outputs, captures);
  const ValueIds results = patch.addWithBody(OnnxOp{"Loop"}, inputs, rounds, captures, types);

  for (int64_t i = 0; i < std::ssize(node.outputs); ++i) {
    if (node.outputs[i] == ValueId::None) continue;
    Expr result(patch, results[i]);
    if (i >= states && listed("scan_output_directions", i - states) != 0)
      result = result.slice(0, -1, -Expr::kEnd, -1);
    if (const int64_t axis = i < states ? 0 : listed("scan_output_axes", i - states); axis != 0) {
      Permutation order = identityPermutation(Expr(patch, node.outputs[i]).rank());
      std::rotate(order.begin(), order.begin() + 1,
                  order.begin() + TRY(normalizeAxis(axis, std::ssize(order))) + 1);
      result = result.transpose(order);
    }
    patch.replace(node.outputs[i], result);
  }
  return patch.finish(Claim::Exact, "The Scan '{}' is now a Loop over its {}.", node.name,
                      countText(scanned, "input"));
}

// Loop  =>  the target's While, which carries the number of the round, all that the body captures,
// and for each stacked output its elements so far and their shape
Outcome loopAsWhile(const Graph& graph, const Node& node, const PassOptions& options,
                    const Task& task) {
  if (!matchOnnx(node, "Loop") || node.bodies.size() != 1 || !bodyFitsLoop(node)) return noMatch();
  if (!options.target->hasControlFlow)
    return decline("For {}, a loop needs a small, constant count.", options.target->title);
  const Types types = TRY(typesInLoop(graph, node, options, task));
  const size_t carried = std::max<size_t>(node.inputs.size(), 2) - 2;

  PatchBuilder patch(graph, node);
  const Expr zero(patch, patch.scalar(0, ElementType::Int64));
  const Expr count = node.hasInput(0) ? Expr(patch, node.input(0)).reshape(Shape()) : zero;
  const auto goesOn = [&](const Expr& condition, const Expr& round) {
    return node.hasInput(0) ? condition.reshape(Shape()) & (round < count)
                            : condition.reshape(Shape());
  };
  ValueIds inputs{
      goesOn({patch, node.hasInput(1) ? node.input(1) : patch.scalar(1, ElementType::Bool)}, zero),
      zero};
  Types kept{{ElementType::Bool}, {ElementType::Int64}};
  for (size_t i = 0; i < types.size(); ++i) {
    if (i < carried) {
      inputs.push_back(node.input(i + 2));
      kept.push_back(types[i]);
      continue;
    }
    // The first element is a filler, since runtimes are wary of empty constants.
    Shape first = types[i].shape;
    std::ranges::replace(first, kFreeDim, 0);
    first.insert(first.begin(), 0);
    inputs.insert(inputs.end(),
                  {patch.constant(Tensor(types[i].element, {1})), patch.int64s(first)});
    kept.insert(kept.end(),
                {{types[i].element, {kFreeDim}}, {ElementType::Int64, {std::ssize(first)}}});
  }

  const size_t mark = patch.beginBody();
  ValueIds inner;
  for (const TensorType& type : kept)
    inner.push_back(patch.placeholder(node.name + ".carried", type));
  ValueIds given(inner.begin(), inner.begin() + static_cast<int64_t>(carried) + 2);
  std::swap(given[0], given[1]);
  const ValueIds results = BodyCopier(patch, node, *node.bodies[0].graph).copy(given);
  const Expr next = Expr(patch, inner[1]) + 1;
  ValueIds outputs{goesOn({patch, results[0]}, next), next};
  for (size_t i = 0; i < types.size(); ++i) {
    const Expr result(patch, results[i + 1]);
    if (i < carried) {
      outputs.push_back(result);
      continue;
    }
    outputs.push_back(concat({{patch, inner[outputs.size()]}, result.reshape(Shape{kFreeDim})}));
    outputs.push_back(concat({next.reshape(Shape{1}), result.sizes()}));
  }
  const Graph body = standingAlone(patch.takeBody(mark, inner, outputs, inputs));

  Types all;
  for (const Port& port : std::span(body.inputs()).subspan(1)) all.push_back(body.type(port.value));
  for (const TensorType& type : all) {
    if (!type.ranked || (isFloat(type.element) && type.element != ElementType::Float32))
      return decline("It reads {}.", typeText(type));
  }
  const ValueIds finals =
      patch.addWithBody(options.target->backend().operatorOf(OpKind::While), inputs, body, {}, all);
  for (size_t i = 0, at = 1; i < node.outputs.size(); at += i++ < carried ? 1 : 2) {
    Expr result(patch, finals[at]);
    if (i >= carried) {
      result = result.slice(0, 1).reshape(Expr(patch, finals[at + 1]));
      patch.setShape(result, {.shape = withSize(paddedToRank(types[i].shape, types[i].rank() + 1),
                                                0, kFreeDim)});
    }
    patch.replace(node.outputs[i], result);
  }
  return patch.finish(Claim::Rounding, "'{}' now runs in a While, whose body has {}.", node.name,
                      countText(body.nodeCount(), "node"));
}

Result<void> lowerBodies(Rewriter& rewriter, const PassOptions& options) {
  const Graph graph = rewriter.graph();
  for (const Node* loop : graph.executionOrder()) {
    if (!loop->is(OpKind::While) || !options.target->hasControlFlow) continue;
    Timeline steps = TRY(
        converted(openBody(rewriter.graph(), *loop, 0), options, kLowerPass.name, rewriter.task()));
    // Lowering has copied what the body only hands on, which a While does not need.
    Rewriter handing(steps, kLowerPass, rewriter.task());
    for (size_t i = 0; i < steps.source().inputs().size(); ++i) {
      if (steps.source().inputs()[i].value != steps.source().outputs()[i].value) continue;
      handing.apply({"hand-on", "Hand an input on", "Hand on"}, [i](const Graph& body) {
        PatchBuilder patch(body, body.outputs()[i]);
        patch.changeOutput(i, body.inputs()[i].value);
        return patch.finish(Claim::Exact,
                            "'{}' stays the same in every round, so it needs no copy.",
                            body.outputs()[i].name);
      });
    }
    if (const Result<void> lowered = checkLowered(steps, options.target)) {
      rewriter.applyInBody(loop->id, steps);
    } else {
      rewriter.apply(
          {"lower-body", "Lower the body of a loop", "Lower"},
          [&](const Graph&) { return decline("{}", lowered.error().message); }, loop->id);
    }
  }
  return {};
}

}  // namespace lowerdeck
