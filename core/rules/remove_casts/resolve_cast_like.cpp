#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/remove_casts/rules.h"

namespace lowerdeck {

// CastLike(x, like)  =>  Cast(x) to the type of `like`
Outcome resolveCastLike(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "CastLike");
  if (!op || !node.hasInput(1)) return noMatch();
  const Value& like = graph.value(node.input(1));
  if (like.type.element == ElementType::Unknown) {
    return decline("The element type of '{}' is not known.", like.name);
  }

  OnnxOp cast = *op;
  cast.type = "Cast";
  cast.set({"to", static_cast<int64_t>(like.type.element)});
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.rewrite(cast, {node.input(0)}));
  return patch.finish(Claim::Exact, "'{}' is now a Cast to {}, the type of '{}'.", node.name,
                      nameOf(like.type.element), like.name);
}

}  // namespace lowerdeck
