#include "core/raise/raise.h"

#include "core/base/text.h"
#include "core/ops/onnx/parameters.h"
#include "core/raise/raiser.h"

namespace lowerdeck {
namespace {

// Whether a Transpose gives the value, and the raiser can read past it.
bool isKnownTranspose(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  const OnnxOp* op = matchOnnx(node, "Transpose");
  return op && !isIdentity(op->getInts("perm")) && graph.type(node->input(0)).ranked;
}

// A backend's node  =>  its spelling, on the data as it lay before any Transpose
Outcome raiseNode(const Graph& graph, const Node& node, const RaiseOptions& options,
                  TransposedConstants& shared) {
  // The writer spells the body of a While.
  if (node.traits().backend.empty() || node.is(OpKind::While)) return noMatch();
  const bool converts = convertsCodes(node.op, graph.operands(node));
  const bool unpacks = converts && node.is(OpKind::Dequantize) && graph.constant(node.input(0)) &&
                       !graph.isOutput(node.output());
  if (converts && !unpacks && !isKnownTranspose(graph, node.input(0))) return noMatch();

  Raiser patch(graph, node, options.keepsMerged, shared);
  if (unpacks) {
    patch.replace(node.output(), node.input(0));
    return patch.finish(Claim::Exact, "The readers of '{}' now take its codes.", node.name);
  }
  const bool viaFloat = options.quantize && !converts;
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (!viaFloat || input == ValueId::None || !graph.type(input).quant || graph.constant(input))
      continue;
    input = patch.add(*options.dequantize, {input});
  }
  const ValueIds results = patch.addMany(node.op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    const ValueId old = node.outputs[i];
    if (old == ValueId::None) continue;
    patch.standFor(old, viaFloat && graph.type(old).quant
                            ? patch.add(*options.quantize, {results[i]})
                            : results[i]);
  }
  const std::vector<std::string> made = patch.operatorsMade();
  return patch.finish(Claim::Rounding, "The {} '{}' {}.", node.op.typeName(), node.name,
                      made.empty() ? "needs no operator of its own" : "is now " + listText(made));
}

Outcome restoreInput(const Graph& graph, size_t index) {
  const Port& port = graph.inputs()[index];
  if (isIdentity(port.permutation)) return noMatch();
  const Permutation back = inverseOf(port.permutation);
  PatchBuilder patch(graph, port);
  const ValueId restored = patch.changeInput(index, permuted(graph.type(port.value), back), back);
  patch.replace(port.value, addTranspose(patch, restored, port.permutation));
  return patch.finish(Claim::Exact, "Input '{}' has the source's axis order again.", port.name);
}

Outcome restoreOutput(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  if (isIdentity(port.permutation)) return noMatch();
  const Permutation back = inverseOf(port.permutation);
  PatchBuilder patch(graph, port);
  const Node* last = graph.producer(port.value);
  const bool cancels =
      matchOnnx(last, "Transpose") && permutationOf(graph, *last) == port.permutation;
  if (cancels) patch.relyOn(*last);
  patch.changeOutput(index, cancels ? last->input(0) : addTranspose(patch, port.value, back), back);
  return patch.finish(Claim::Exact, "Output '{}' has the source's axis order again.", port.name);
}

}  // namespace

// A Transpose that only moves axes of size 1  =>  Reshape
Outcome transposeAsReshape(const Graph& graph, const Node& node) {
  if (!matchOnnx(node, "Transpose") || !graph.type(node.output()).hasStaticShape())
    return noMatch();
  Permutation moved = TRY(permutationOf(graph, node));
  const Shape& from = graph.shape(node.input(0));
  std::erase_if(moved, [&](int64_t axis) { return from[axis] == 1; });
  if (!isIdentity(moved)) return noMatch();

  PatchBuilder patch(graph, node);
  patch.replace(node.output(), addReshape(patch, node.input(0), graph.shape(node.output())));
  return patch.finish(Claim::Exact, "From {} to {} no element moves, so '{}' needs no Transpose.",
                      shapeText(from), shapeText(graph.shape(node.output())), node.name);
}

Rule raisingRule(const RaiseOptions& options) {
  return {{"raise", "Raise operator", "Raise"},
          [options, shared = std::make_shared<TransposedConstants>()](const Graph& graph,
                                                                      const Node& node) {
            return raiseNode(graph, node, options, *shared);
          }};
}

Result<void> raise(Rewriter& rewriter, const RaiseOptions& options) {
  for (size_t i = 0; i < rewriter.graph().inputs().size(); ++i) {
    rewriter.apply({"channels-first-input", "Input to channels first", "Input"},
                   [i](const Graph& graph) { return restoreInput(graph, i); });
  }
  TRY(rewriter.run({raisingRule(options)}));
  for (size_t i = 0; i < rewriter.graph().outputs().size(); ++i) {
    rewriter.apply({"channels-first-output", "Output to channels first", "Output"},
                   [i](const Graph& graph) { return restoreOutput(graph, i); });
  }
  TRY(rewriter.run({kTransposeAsReshape}));
  return rewriter.finishWhole();
}

Result<Graph> raised(const Graph& graph, const RaiseOptions& options) {
  Timeline timeline(graph);
  const Task task;
  Rewriter rewriter(timeline, kRaisePass, task);
  TRY(raise(rewriter, options));
  return timeline.result();
}

}  // namespace lowerdeck
