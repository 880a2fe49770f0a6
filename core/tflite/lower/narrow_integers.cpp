#include "core/tflite/lower/narrow_integers.h"
#include "core/graph/patch_builder.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/cast.h"

namespace lowerdeck::lowering {
namespace {

// The CAST that gives the value as int64, if it reads int32.
const Node* wideningOf(const Graph& graph, ValueId id) {
  const Node* cast = graph.producer<tfl::Cast>(id);
  return cast && graph.type(id).element == ElementType::Int64 &&
                 graph.type(cast->input(0)).element == ElementType::Int32
             ? cast
             : nullptr;
}

// CAST to int64 -> node  =>  node on int32 -> CAST to int64
Outcome computeInInt32(const Graph& graph, const Node& node) {
  const auto isWidened = [&](ValueId id) { return wideningOf(graph, id) != nullptr; };
  if (!tfl::builtinOf(node.op) || node.outputs.size() != 1 ||
      std::ranges::none_of(node.inputs, isWidened))
    return noMatch();
  const TensorType& result = graph.type(node.output());
  if (result.element == ElementType::Int64 && !fitsInt32(graph, node.output()))
    return decline("Its results may not fit into int32.");
  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (input == ValueId::None || graph.type(input).realElement() != ElementType::Int64) continue;
    if (const Node* cast = wideningOf(graph, input)) {
      patch.relyOn(*cast);
      input = cast->input(0);
    } else if (graph.constant(input) && fitsInt32(graph, input)) {
      input = patch.constant(graph.constant(input).castTo(ElementType::Int32));
    } else {
      return noMatch();
    }
  }
  const bool castsBack = node.as<tfl::Cast>() && result.element == ElementType::Int32;
  const ValueId narrow = castsBack ? inputs[0] : patch.rewrite(node.op, inputs);
  if (!castsBack) patch.setQuantizationLike(narrow, node.output());
  patch.replace(node.output(), patch.type(narrow).element == result.element
                                   ? narrow
                                   : patch.add(tfl::Cast{result.element}, {narrow}));
  return patch.finish(Claim::Exact, "'{}' now reads int32, which holds its numbers.", node.name);
}

Outcome giveInt32(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  const Node* cast = wideningOf(graph, port.value);
  if (!cast) return noMatch();
  PatchBuilder patch(graph, port);
  patch.relyOn(*cast);
  patch.changeOutput(index, cast->input(0));
  return patch.finish(Claim::Exact, "Output '{}' is now int32, which holds its numbers.",
                      port.name);
}

}  // namespace

Result<void> narrowIntegers(Rewriter& rewriter) {
  TRY(rewriter.run({{{"narrow-integers", "Compute in int32", "int32 at"}, computeInInt32}}));
  for (size_t index = 0; index < rewriter.graph().outputs().size(); ++index)
    rewriter.apply({"narrow-output", "Give int32", "int32 for"},
                   [index](const Graph& graph) { return giveInt32(graph, index); });
  return {};
}

}  // namespace lowerdeck::lowering
