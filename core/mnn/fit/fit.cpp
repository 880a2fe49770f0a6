#include "core/mnn/fit/fit.h"

#include "core/mnn/fit/int8_borders.h"
#include "core/mnn/ops/formats.h"

namespace lowerdeck::mnn {
namespace {

constexpr RuleInfo kStoreInput{"store-input", "Input in a type of MNN's", "Input"};
constexpr RuleInfo kStoreOutput{"store-output", "Output in a type and format of MNN's", "Output"};
constexpr RuleInfo kWriteOperator{"write-operator", "Write as MNN's operator", "Write"};

// An input of codes, int64 or bool  =>  one of float32 or int32
Outcome storeInput(const Graph& graph, size_t index) {
  const Port& port = graph.inputs()[index];
  const TensorType& old = graph.type(port.value);
  const ElementType element = storedElementOf(old.realElement());
  if (element == old.element) return noMatch();
  PatchBuilder patch(graph, port);
  const ValueId stored = patch.changeInput(index, {element, old.shape});
  patch.replace(port.value, old.quant ? patch.add(Conversion{}, {stored})
                                      : addCast(patch, stored, old.element));
  return patch.finish(Claim::Edit, "Input '{}' is now {}, as MNN has no {} inputs.", port.name,
                      nameOf(element), nameOf(old.element));
}

// Each output is a tensor of its own, that is neither packed nor codes.
Outcome storeOutput(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  const Node none{.op = Conversion{}};
  Fitting fit(graph, none, port);
  ValueId value = fit.plain(fit.stored(port.value));
  const auto isShared = [&](const Port& other) {
    return graph.findValue(value) && tensorBehind(graph, other.value) == tensorBehind(graph, value);
  };
  if (std::ranges::any_of(graph.inputs(), isShared) ||
      std::ranges::any_of(std::span(graph.outputs()).first(index), isShared)) {
    value = fit.move({OpType::Identity}, {value});
  }
  if (fit.type(value).quant) value = fit.add(Conversion{false}, {value});
  if (value == port.value) return noMatch();
  fit.changeOutput(index, value);
  return fit.finish(Claim::Exact, "Output '{}' is now a plain {} tensor.", port.name,
                    nameOf(fit.type(value).element));
}

// After an edit, an input may no longer have the format that its reader was made for.
Outcome restoreFormats(const Graph& graph, const Node& node) {
  const Operator& op = *node.as<Operator>();
  Fitting fit(graph, node);
  ValueIds inputs = node.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Format format = formatOf(graph, inputs[i]);
    if (graph.constant(inputs[i]) || format == op.format(i) || graph.type(inputs[i]).rank() < 3)
      continue;
    if (format == Format::NHWC || op.format(i) == Format::NHWC)
      return decline("Its input is no longer tagged {}.", EnumNameFormat(op.format(i)));
    inputs[i] = op.format(i) == Format::NC4HW4 ? fit.packed(inputs[i]) : fit.plain(inputs[i]);
  }
  if (inputs == node.inputs) return noMatch();
  return fit.become(fit.rewriteMany(op, inputs, static_cast<int>(node.outputs.size())));
}

Outcome writeOperator(const Graph& graph, const Node& node) {
  if (node.as<Operator>()) return restoreFormats(graph, node);
  if (node.as<Conversion>()) return noMatch();
  // Their readers take these in.
  if (isTakenIn(graph, node) || (matchOnnx(node, "Cast") && graph.constant(node.input(0))))
    return noMatch();
  const auto route = routes().find(node.op.name());
  if (route == routes().end())
    return decline("There is no rule that writes {} for MNN.", node.op.typeName());
  Fitting fit(graph, node);
  return route->second.fit(fit);
}

}  // namespace

const Routes& routes() {
  static const Routes kRoutes = [] {
    Routes all = layerRoutes();
    all.merge(arithmeticRoutes());
    all.merge(movementRoutes());
    return all;
  }();
  return kRoutes;
}

Result<void> fitFile(Rewriter& rewriter) {
  const Graph before = rewriter.graph();
  for (size_t i = 0; i < before.inputs().size(); ++i)
    rewriter.apply(kStoreInput, [i](const Graph& graph) { return storeInput(graph, i); });
  // The Casts that these steps leave are not offered, so this is one sweep.
  for (const Node* node : before.executionOrder()) {
    TRY(rewriter.task().report("Writing"));
    const NodeId id = node->id;
    const Node* now = rewriter.graph().findNode(id);
    if (!now || now->op.name() != node->op.name()) continue;
    rewriter.apply(
        kWriteOperator, [id](const Graph& graph) { return writeOperator(graph, graph.node(id)); },
        id);
  }
  for (size_t i = 0; i < before.outputs().size(); ++i)
    rewriter.apply(kStoreOutput, [i](const Graph& graph) { return storeOutput(graph, i); });
  const auto isEarlyInt8 = [](const Node* node) {
    return node->as<Operator>() && node->as<Operator>()->type == OpType::FloatToInt8;
  };
  if (std::ranges::none_of(before.nodes(), isEarlyInt8)) TRY(rewriter.run(int8BorderRules()));
  return rewriter.finishWhole();
}

}  // namespace lowerdeck::mnn
