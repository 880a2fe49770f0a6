#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// Why the node's first output is its first input, or nothing if it is not.
Result<std::string> whyIdentity(const Graph& graph, const Node& node, const OnnxOp& op) {
  if (op.type == "Identity") return "it only passes its input on";
  if (op.type == "Dropout") {
    if (node.hasInput(2) && constantScalar(graph, node.input(2)) != 0.0F) {
      return fail("It may run in training mode, where it drops values at random.");
    }
    if (graph.useCount(node.output(1)) > 0) return fail("Its mask is read too.");
    return "it does nothing outside training";
  }
  if ((op.type == "Concat" || op.type == "Sum") && node.inputs.size() == 1) {
    return "it has only one input";
  }
  const TensorType& input = graph.type(node.input(0));
  if (!input.hasStaticShape() || input != graph.type(node.output())) return "";
  if (op.type == "Reshape" || op.type == "Expand" || op.type == "Tile" || op.type == "Flatten") {
    return "its input already has that shape";
  }
  if (op.type == "Transpose" && isIdentity(TRY(permutationOf(graph, node)))) {
    return "it keeps every axis in place";
  }
  if (op.type == "Slice") {
    const Result<SliceRanges> ranges = sliceRangesOf(graph, node);
    if (ranges && ranges->steps == Ints(input.rank(), 1)) return "it takes everything";
  }
  if (op.type == "Pad") {
    const Result<PadAmounts> amounts = padAmountsOf(graph, node);
    if (amounts && amounts->before == Ints(input.rank())) return "it pads by nothing";
  }
  return "";
}

}  // namespace

// x -> Identity, Dropout, a Reshape to the same shape...  =>  x
Outcome removeIdentity(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || !node.hasInput(0) || node.output() == ValueId::None) return noMatch();
  const std::string why = TRY(whyIdentity(graph, node, *op));
  if (why.empty()) return noMatch();

  PatchBuilder patch(graph, node);
  patch.replace(node.output(), node.input(0));
  return patch.finish(Claim::Exact, "Removed the {} '{}': {}.", op->type, node.name, why);
}

}  // namespace lowerdeck
