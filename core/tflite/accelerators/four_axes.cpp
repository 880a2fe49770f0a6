#include "core/tflite/accelerators/four_axes.h"

#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/boards/rewrites.h"
#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {
namespace {

// Shapes of one rank, with neighbouring axes joined where each of them has both or neither.
std::vector<Shape> withJoinedAxes(const std::vector<Shape>& shapes, const Shape& whole) {
  std::vector<Shape> joined(shapes.size());
  std::vector<bool> previous;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    if (whole[axis] == 1) continue;
    std::vector<bool> present;
    present.reserve(shapes.size());
    for (const Shape& shape : shapes) present.push_back(shape[axis] != 1);
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (present != previous) joined[i].push_back(1);
      joined[i].back() *= shapes[i][axis];
    }
    previous = present;
  }
  return joined;
}

Shape asFourAxes(const Shape& shape) {
  if (std::ssize(shape) > tfl::kMostGpuAxes) throw OperandError("Its axes cannot be joined.");
  return paddedToRank(shape, tfl::kMostGpuAxes);
}

ValueId elementwiseOnFourAxes(Lowering& patch) {
  const Shape whole = patch.outputShape();
  ValueIds inputs = patch.node().inputs;
  std::vector<Shape> shapes;
  for (const ValueId id : inputs)
    shapes.push_back(paddedToRank(patch.shape(id), std::ssize(whole)));
  if (std::ssize(whole) > tfl::kMostGpuAxes) {
    shapes = withJoinedAxes(shapes, whole);
    for (Shape& shape : shapes) shape = asFourAxes(shape);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!patch.shape(inputs[i]).empty()) inputs[i] = reshape(patch, inputs[i], shapes[i]);
  }
  return patch.addMain(patch.node().op, inputs);
}

// The tensor as [1, what stands before the axes, the axes from `first` to `last`, what follows].
ValueId aroundAxes(Lowering& patch, ValueId x, int64_t first, int64_t last) {
  const Shape shape = patch.shape(x);
  const int64_t before = aroundAxis(shape, first)[0];
  const int64_t after = aroundAxis(shape, last)[2];
  return reshape(patch, x, {1, before, elementCount(shape) / before / after, after});
}

// Does something to one axis after the other, each time as the third of four.
template <class Change>
ValueId axisByAxis(Lowering& patch, const Change& change) {
  Shape shape = patch.inputShape();
  if (std::ssize(shape) < tfl::kMostGpuAxes) {
    const int64_t added = tfl::kMostGpuAxes - std::ssize(shape);
    ValueId x = reshape(patch, patch.input(), asFourAxes(shape));
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) x = change(x, axis + added, axis);
    return x;
  }
  ValueId x = patch.input();
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    x = change(aroundAxes(patch, x, axis, axis), 2, axis);
    shape[axis] = patch.shape(x)[2];
    x = reshape(patch, x, shape);
  }
  return x;
}

ValueId sliceOnFourAxes(Lowering& patch) {
  constexpr int64_t kMostReversed = 10;  // Each takes a slice of its own.
  const Result<SliceRanges> ranges =
      patch.node().as<tfl::StridedSlice>()->ranges(patch.graph().operands(patch.node()));
  if (!ranges || !patch.value(patch.input(1)).constant) return ValueId::None;
  return axisByAxis(patch, [&](ValueId x, int64_t at, int64_t axis) {
    const auto [start, step] = std::pair(ranges->starts[axis], ranges->steps[axis]);
    if (step > 0 || ranges->shape[axis] > kMostReversed)
      return sliceAxis(patch, x, at, start, ranges->shape[axis], step);
    ValueIds parts;
    for (int64_t i = 0; i < ranges->shape[axis]; ++i)
      parts.push_back(sliceAxis(patch, x, at, start + i * step, 1));
    return concat(patch, parts, at);
  });
}

ValueId padOnFourAxes(Lowering& patch) {
  const Result<Ints> amounts = tfl::intsOf(patch.value(patch.input(1)));
  if (!amounts) return ValueId::None;
  const auto* mirror = patch.node().as<tfl::MirrorPad>();
  return axisByAxis(patch, [&](ValueId x, int64_t at, int64_t axis) {
    const Ints before = withSize(Ints(tfl::kMostGpuAxes), at, (*amounts)[2 * axis]);
    const Ints after = withSize(Ints(tfl::kMostGpuAxes), at, (*amounts)[2 * axis + 1]);
    if (!mirror) return pad(patch, x, before, after, patch.input(2));
    return padWithBorder(patch, x, before, after,
                         mirror->symmetric ? Border::Symmetric : Border::Reflect);
  });
}

ValueId reduceOnFourAxes(Lowering& patch) {
  const auto distinct = tfl::distinctAxesOf(patch.graph().operands(patch.node()));
  const Ints axes = distinct ? Ints(distinct->begin(), distinct->end()) : Ints();
  if (axes.empty() || axes.back() - axes.front() + 1 != std::ssize(axes)) return ValueId::None;
  return patch.addMain(
      tfl::Reduce{patch.node().as<tfl::Reduce>()->builtin, true},
      {aroundAxes(patch, patch.input(), axes.front(), axes.back()), patch.int32s({2}, "axes")});
}

ValueId gatherOnFourAxes(Lowering& patch) {
  const Result<Ints> positions = tfl::intsOf(patch.value(patch.input(1)));
  const Result<int64_t> axis =
      normalizeAxis(patch.node().as<tfl::Gather>()->axis, std::ssize(patch.inputShape()));
  if (!positions || !axis) return ValueId::None;
  return patch.addMain(tfl::Gather{2}, {aroundAxes(patch, patch.input(), *axis, *axis),
                                        patch.int32s(*positions, "indices")});
}

// BROADCAST_TO becomes TILE.
ValueId repeatOnFourAxes(Lowering& patch) {
  const Shape whole = patch.outputShape();
  const std::vector<Shape> shapes =
      withJoinedAxes({paddedToRank(patch.inputShape(), std::ssize(whole)), whole}, whole);
  const Shape from = asFourAxes(shapes[0]);
  Ints repeats = asFourAxes(shapes[1]);
  for (size_t axis = 0; axis < repeats.size(); ++axis) repeats[axis] /= from[axis];
  return patch.addMain(tfl::Tile{},
                       {reshape(patch, patch.input(), from), patch.int32s(repeats, "repeats")});
}

ValueId resultOnFourAxes(Lowering& patch) {
  const Node& node = patch.node();
  if (node.as<tfl::StridedSlice>()) return sliceOnFourAxes(patch);
  if (node.as<tfl::Pad>() || node.as<tfl::MirrorPad>()) return padOnFourAxes(patch);
  if (node.as<tfl::Reduce>()) return reduceOnFourAxes(patch);
  if (node.as<tfl::FullyConnected>()) return denseOnRows(patch);
  if (node.as<tfl::Gather>()) return gatherOnFourAxes(patch);
  if (node.as<tfl::BroadcastTo>()) return repeatOnFourAxes(patch);
  if (node.as<tfl::Transpose>()) {
    const Result<Ints> order = tfl::intsOf(patch.value(patch.input(1)));
    return order && std::ranges::min(*order) == 0 ? transpose(patch, patch.input(), *order)
                                                  : ValueId::None;
  }
  if (const auto* join = node.as<tfl::Concatenation>()) {
    ValueIds parts = node.inputs;
    for (ValueId& part : parts) part = aroundAxes(patch, part, join->axis, join->axis);
    return patch.addMain(tfl::Concatenation{2}, parts);
  }
  if (node.as<tfl::Softmax>() && std::ssize(patch.inputShape()) > tfl::kMostGpuAxes) {
    const int64_t row = patch.inputShape().back();
    return patch.addMain(node.op, {reshape(patch, patch.input(),
                                           {1, 1, elementCount(patch.inputShape()) / row, row})});
  }
  const bool isElementwise = (node.as<tfl::Unary>() && !node.is(OpKind::LogSoftmax)) ||
                             node.as<tfl::Binary>() || node.as<tfl::Gelu>() ||
                             node.as<tfl::LeakyRelu>() || node.as<tfl::Quantize>() ||
                             node.as<tfl::Dequantize>();
  return isElementwise ? elementwiseOnFourAxes(patch) : ValueId::None;
}

}  // namespace

ValueIds onFourAxes(Lowering& patch) {
  const Node& node = patch.node();
  patch.limitRank(tfl::kMostGpuAxes);
  ValueIds results;
  if (const auto* split = node.as<tfl::Split>()) {
    const auto cuts =
        split->cuts(patch.graph().operands(node), static_cast<int>(node.outputs.size()));
    if (!cuts || std::ranges::min(cuts->sizes) == 0) return {};
    const ValueId whole =
        aroundAxes(patch, node.input(tfl::dataInputOf(split->builtin)), cuts->axis, cuts->axis);
    for (int64_t start = 0; const int64_t size : cuts->sizes)
      results.push_back(sliceAxis(patch, whole, 2, std::exchange(start, start + size), size));
  } else if (const ValueId result = resultOnFourAxes(patch); result != ValueId::None) {
    results = {result};
  }
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = reshape(patch, results[i], patch.shape(node.outputs[i]));
  return results;
}

}  // namespace lowerdeck::lowering
