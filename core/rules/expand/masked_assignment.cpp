#include <map>
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/expand/rules.h"

namespace lowerdeck {
namespace {

// The mask whose true places these indices list, or None.
ValueId maskBehind(PatchBuilder& patch, const Graph& graph, ValueId indices) {
  const Node* transpose = graph.producer(indices);
  if (!matchOnnx(transpose, "Transpose") ||
      transpose->as<OnnxOp>()->getInts("perm", {1, 0}) != Ints{1, 0})
    return ValueId::None;
  const Node* nonZero = graph.producer(transpose->input(0));
  if (!matchOnnx(nonZero, "NonZero") || !graph.type(nonZero->input(0)).hasStaticShape())
    return ValueId::None;
  patch.relyOn(*transpose);
  patch.relyOn(*nonZero);
  return nonZero->input(0);
}

// Computes for all places what a value holds for the true ones; None if that cannot be done.
struct Unmasker {
  PatchBuilder& patch;
  const Graph& graph;
  ValueId mask;
  std::map<ValueId, ValueId> done;

  ValueId whole(ValueId id) {
    if (id == ValueId::None || graph.type(id).sizeOrZero() == 1)
      return id == ValueId::None ? id : addReshape(patch, id, {});
    const Node* node = graph.producer(id);
    const OnnxOp* op = node ? matchOnnx(*node) : nullptr;
    if (!op || graph.type(id).rank() != 1) return ValueId::None;
    if (done.contains(id)) return done.at(id);
    patch.relyOn(*node);
    if (op->type == "GatherND") {
      const bool isAlike = maskBehind(patch, graph, node->input(1)) == mask &&
                           graph.shape(node->input(0)) == graph.shape(mask) &&
                           op->getInt("batch_dims", 0) == 0;
      return isAlike ? node->input(0) : ValueId::None;
    }
    if (op->type == "Reshape" || op->type == "Expand") return whole(node->input(0));
    // An integer could be divided by a zero that the mask hides.
    if (!isElementwise(*op) || isInteger(graph.type(id).element)) return ValueId::None;
    ValueIds inputs;
    for (const ValueId input : node->inputs) {
      if (inputs.emplace_back(whole(input)) == ValueId::None && input != ValueId::None)
        return ValueId::None;
    }
    return done[id] = patch.add(*op, inputs);
  }
};

}  // namespace

// x[mask] = f(y[mask]), as NonZero, GatherND, arithmetic and ScatterND  =>  Where(mask, f(y), x)
// No tensor is left whose size depends on the data.
Outcome maskedAssignmentAsWhere(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node, "ScatterND");
  if (!op || op->getString("reduction", "none") != "none") return noMatch();
  PatchBuilder patch(graph, node);
  const ValueId mask = maskBehind(patch, graph, node.input(1));
  if (mask == ValueId::None || graph.shape(mask) != graph.shape(node.input(0))) return noMatch();
  const ValueId updates = Unmasker{patch, graph, mask}.whole(node.input(2));
  if (updates == ValueId::None) return noMatch();
  patch.replace(
      node.output(),
      addOnnx(patch, "Where", {addCast(patch, mask, ElementType::Bool), updates, node.input(0)}));
  return patch.finish(Claim::Rounding, "'{}' assigns under the mask '{}', so it is now a Where.",
                      node.name, graph.value(mask).name);
}

}  // namespace lowerdeck
