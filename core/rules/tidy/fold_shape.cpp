#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

// Shape or Size of a tensor whose dimensions are known  =>  a constant
Outcome foldShape(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || (op->type != "Shape" && op->type != "Size") || !node.hasInput(0)) return noMatch();

  const Value& input = graph.value(node.input(0));
  const int64_t rank = input.type.rank();
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = op->getInt(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = bound("start", 0);
  const Shape dims(input.type.shape.begin() + start,
                   input.type.shape.begin() + std::max(start, bound("end", rank)));
  if (!input.type.ranked || !isStatic(dims)) {
    return decline("'{}' is {}; its shape is not fixed.", input.name, typeText(input.type));
  }

  const Tensor result =
      op->type == "Size" ? Tensor::scalar(elementCount(dims)) : Tensor::list(dims);
  PatchBuilder patch(graph, node);
  patch.replace(node.output(), patch.constant(result));
  return patch.finish(Claim::Exact, "The {} of '{}' is the constant [{}].",
                      op->type == "Size" ? "size" : "shape", input.name, listText(result.toInts()));
}

}  // namespace lowerdeck
