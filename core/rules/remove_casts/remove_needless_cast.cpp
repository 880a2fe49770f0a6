#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/remove_casts/rules.h"

namespace lowerdeck {
namespace {

// Whether every value of `from` is a value of `to`.
bool holdsExactly(ElementType to, ElementType from) {
  if (from == ElementType::Bool) return isNumeric(to);
  if (isInteger(from) && isInteger(to)) {
    return sizeOf(from) < sizeOf(to) && rangeOf(to).min <= rangeOf(from).min;
  }
  return isFloat(to) && isNumeric(from) && sizeOf(from) < sizeOf(to) && to != ElementType::BFloat16;
}

}  // namespace

// x -> Cast to x's own type  =>  x
// x -> Cast to a wider type -> Cast back  =>  x
Outcome removeNeedlessCast(const Graph& graph, const Node& node) {
  if ((!matchOnnx(node, "Cast") && !matchOnnx(node, "CastLike")) || !node.hasInput(0)) {
    return noMatch();
  }
  const ElementType from = graph.type(node.input(0)).element;
  const ElementType to = graph.type(node.output()).element;
  if (from == ElementType::Unknown || to == ElementType::Unknown) {
    return decline("The element type of its input is not known.");
  }

  PatchBuilder patch(graph, node);
  if (from == to) {
    patch.replace(node.output(), node.input(0));
    return patch.finish(Claim::Exact, "Removed '{}': its input is {} already.", node.name,
                        nameOf(to));
  }
  const Node* first = graph.producer(node.input(0));
  if (matchOnnx(first, "Cast") && graph.type(first->input(0)).element == to) {
    if (!holdsExactly(from, to)) {
      return decline("It casts back what '{}' cast to {}, and that rounds or truncates.",
                     first->name, nameOf(from));
    }
    patch.relyOn(*first);
    patch.replace(node.output(), first->input(0));
    return patch.finish(Claim::Exact, "Removed '{}': going from {} to {} and back changes nothing.",
                        node.name, nameOf(to), nameOf(from));
  }
  if (matchOnnx(node, "CastLike")) return noMatch();
  return decline("It changes {} to {}.", nameOf(from), nameOf(to));
}

}  // namespace lowerdeck
