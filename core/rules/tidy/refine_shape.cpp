#include <algorithm>
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/known_sizes.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

// Finds the shape of a node's output from what is known of its run-time operands.
class ShapeFinder {
 public:
  ShapeFinder(const Graph& graph, const Node& node, KnownSizes& known)
      : graph_(graph), node_(node), known_(known), data_(graph.type(node.input(0))) {}

  Result<TensorType> find(const OnnxOp& op) {
    if (op.type == "ConstantOfShape") return typeOf(TRY(list(0)));
    if (op.type == "Reshape") return reshaped(TRY(list(1)), op.getInt("allowzero", 0) == 0);
    if (!data_.ranked) return fail("Its input has no rank.");
    TensorType type{.shape = data_.shape, .dimNames = data_.dimNames};
    type.dimNames.resize(type.shape.size());
    const auto set = [&](int64_t axis, int64_t size) {
      type.shape[axis] = size;
      type.dimNames[axis].clear();
    };

    if (op.type == "Expand") {
      type = typeOf(TRY(list(1)));
      return TensorType{.shape = TRY(broadcastShapes(data_.shape, type.shape))};
    }
    if (op.type == "Slice" && !sliceRangesOf(graph_, node_)) {
      for (const int64_t axis :
           node_.hasInput(3) ? TRY(list(3)) : identityPermutation(std::ssize(TRY(list(1)))))
        set(TRY(normalizeAxis(axis, type.rank())), kFreeDim);
    } else if (op.type == "TopK" && !graph_.constant(node_.input(1))) {
      set(TRY(axisOf(graph_, node_, -1)), kFreeDim);
    } else if (op.type == "Pad" && !node_.hasInput(3)) {
      const Ints pads = TRY(list(1, 2 * type.rank()));
      for (int64_t axis = 0; axis < type.rank(); ++axis) {
        if (pads[axis] != 0 || pads[axis + type.rank()] != 0) set(axis, kFreeDim);
      }
    } else if (op.type == "Tile") {
      const Ints repeats = TRY(list(1, type.rank()));
      for (int64_t axis = 0; axis < type.rank(); ++axis) {
        if (repeats[axis] != 1)
          set(axis, repeats[axis] > 0 ? elementCount({type.shape[axis], repeats[axis]}) : kFreeDim);
      }
    } else if (op.type == "Resize" && !op.find<Ints>("axes") &&
               op.getString("keep_aspect_ratio_policy", "stretch") == "stretch") {
      return typeOf(TRY(list(3, type.rank())));
    } else {
      return fail("libonnx knows all there is.");
    }
    return type;
  }

 private:
  Result<Ints> list(size_t input, std::optional<int64_t> count = {}) {
    const std::optional<Tensor> known = known_.of(node_.input(input));
    if (!known || known->rank() != 1 || known->size() != count.value_or(known->size()))
      return fail("It is no short list.");
    return known->toInts();
  }

  TensorType typeOf(const Ints& sizes) const {
    TensorType type;
    for (const int64_t size : sizes) {
      type.shape.push_back(std::max(size, kFreeDim));
      type.dimNames.push_back(known_.nameOf(size));
    }
    return type;
  }

  TensorType reshaped(const Ints& sizes, bool copiesAtZero) const {
    TensorType type = typeOf(sizes);
    for (int64_t axis = 0; copiesAtZero && axis < type.rank(); ++axis) {
      if (sizes[axis] != 0) continue;
      type.shape[axis] = axis < data_.rank() ? data_.shape[axis] : kFreeDim;
      if (axis < data_.rank()) type.dimNames[axis] = data_.dimName(axis);
    }
    // A free size that both sides have cancels, which may leave the -1 as the only unknown.
    const int64_t rest = std::ranges::find(sizes, -1) - sizes.begin();
    if (rest == type.rank() || !data_.ranked) return type;
    Shape given = data_.shape;
    Shape taken = withSize(type.shape, rest, 1);
    for (int64_t axis = 0; axis < data_.rank(); ++axis) {
      const std::string name = data_.dimName(axis);
      if (name.empty() || std::ranges::count(type.dimNames, name) != 1 ||
          std::ranges::count(data_.dimNames, name) != 1)
        continue;
      given[axis] = taken[std::ranges::find(type.dimNames, name) - type.dimNames.begin()] = 1;
    }
    if (isStatic(given) && isStatic(taken) && elementCount(taken) > 0)
      type.shape[rest] = elementCount(given) / elementCount(taken);
    return type;
  }

  const Graph& graph_;
  const Node& node_;
  KnownSizes& known_;
  const TensorType& data_;
};

}  // namespace

// While some sizes are free, the others still follow from the arithmetic on shapes:
//   arithmetic that reads only fixed sizes  =>  a constant
//   Reshape with one free size  =>  Reshape to a constant shape with a -1
//   Reshape, Expand, Slice ... with computed operands  =>  the same, with its fixed sizes known
Outcome refineShape(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  if (!op || !node.hasInput(0) || node.output() == ValueId::None) return noMatch();
  const TensorType& old = graph.type(node.output());
  KnownSizes known(graph);
  PatchBuilder patch(graph, node);
  const auto relyOnArithmetic = [&] {
    for (const Node* other : known.nodes()) patch.relyOn(*other);
  };

  if (old.hasStaticShape() && !(op->type == "Reshape" && !graph.constant(node.input(1)))) {
    const std::optional<Tensor> numbers = known.of(node.output());
    if (!numbers || known.nodes().size() < 2 ||
        !std::ranges::all_of(numbers->toInts(), KnownSizes::isKnown))
      return noMatch();
    relyOnArithmetic();
    patch.replace(node.output(), patch.constant(cast(*numbers, old.element)));
    return patch.finish(Claim::Exact, "'{}' is [{}], whatever the free sizes are.", node.name,
                        listText(numbers->toInts()));
  }

  const Result<TensorType> found = ShapeFinder(graph, node, known).find(*op);
  if (!found || (old.ranked && !unified(old.shape, found->shape)) ||
      (found->hasStaticShape() && !checkedElementCount(found->shape)))
    return noMatch();
  const TensorType type = refined(old, *found);
  if (op->type == "Reshape" && !graph.constant(node.input(1)) &&
      std::ranges::count(type.shape, kFreeDim) <= 1 && std::ranges::count(type.shape, 0) == 0) {
    relyOnArithmetic();
    const ValueId result =
        patch.rewrite(OnnxOp{"Reshape"}, {node.input(0), patch.int64s(type.shape, "shape")});
    patch.setShape(result, type);
    patch.replace(node.output(), result);
    return patch.finish(Claim::Exact, "'{}' gives {}, so it need not compute its shape.", node.name,
                        shapeText(type.shape));
  }
  if (type == old) return noMatch();

  const ValueIds results =
      patch.rewriteMany(node.op, node.inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    patch.setShape(results[i], type);
    patch.replace(node.outputs[i], results[i]);
  }
  return patch.finish(Claim::Exact, "'{}' gives {}.", node.name, shapeText(type.shape));
}

}  // namespace lowerdeck
