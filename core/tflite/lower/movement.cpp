#include "core/base/text.h"
#include "core/ops/nn/block_moves.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/block_move.h"
#include "core/tflite/ops/repeat.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/squeeze.h"

// Reshape, Transpose, Slice, Concat ...  =>  TFLite's own, within the target's limits
namespace lowerdeck::lowering {
namespace {

// The output's shape may be fixed, but only a constant input proves that it is the right one.
bool isComputed(const Lowering& patch, size_t index) {
  return patch.node().hasInput(index) && !patch.graph().constant(patch.input(index));
}

Result<void> checkConstantInput(const Lowering& patch, size_t index, std::string_view role) {
  if (!isComputed(patch, index)) return {};
  return fail("Its {} '{}' is only known at run time.", role, patch.value(patch.input(index)).name);
}

// Whether the node needs operands that are computed as it runs. It fails if the target has none.
Result<bool> needsRunTimeSizes(const Lowering& patch, std::string_view role) {
  if (!patch.target()->takesFreeSizes) TRY(checkConstantInput(patch, 1, role));
  return isComputed(patch, 1) || !patch.hasFixedShapes();
}

// Input 0's sizes, lined up with the end of a list of that length.
Term sizesAtEnd(Lowering& patch, int64_t length) {
  Ints places = identityPermutation(length);
  places.erase(places.begin(), places.end() - std::ssize(patch.inputShape()));
  return spreadOver(sizesOf(patch, patch.input()), places, length, 1);
}

std::string givingText(const Lowering& patch) {
  return ", giving " + (patch.outputShape().empty() ? "a scalar" : shapeText(patch.outputShape()));
}

Outcome lowerIdentity(Lowering& patch) { return patch.become(patch.input(), Claim::Exact); }

Outcome lowerReshape(Lowering& patch) {
  const Shape& shape = patch.outputShape();
  const bool isOpen =
      std::ranges::count(shape, kFreeDim) > 1 || (!isStatic(shape) && elementCount(shape) == 0);
  if (!TRY(needsRunTimeSizes(patch, "shape")) || (!isComputed(patch, 1) && !isOpen))
    return patch.become(reshape(patch, patch.input(), shape), Claim::Exact, givingText(patch));
  Term sizes = listInput(patch, 1);
  if (patch.onnx().getInt("allowzero", 0) == 0) {
    // A 0 keeps the input's size.
    const int64_t length = patch.shape(sizes.id())[0];
    const Ints shared = identityPermutation(std::min(length, std::ssize(patch.inputShape())));
    const Term kept = spreadOver(sizesOf(patch, patch.input(), shared), shared, length, 0);
    sizes = sizes + kept * convert(compute(Builtin::EQUAL, sizes, 0.0), ElementType::Int32);
  }
  return patch.become(patch.addMover(tfl::Reshape{}, {patch.input(), sizes.id()}), Claim::Exact,
                      givingText(patch));
}

// Where the sizes are fixed, Tidy has made these a Reshape.
Outcome lowerSqueeze(Lowering& patch) {
  TRY(checkConstantInput(patch, 1, "list of axes"));
  Ints axes = constantInts(patch.graph(), patch.input(1)).value_or(Ints());
  ValueId x = patch.input();
  if (patch.onnx().type == "Squeeze")
    return patch.become(patch.addMover(tfl::Squeeze{axes}, {x}), Claim::Exact, givingText(patch));
  for (int64_t& axis : axes)
    axis = TRY(normalizeAxis(axis, patch.type(x).rank() + std::ssize(axes)));
  std::ranges::sort(axes);
  for (const int64_t axis : axes)
    x = patch.addMover(tfl::ExpandDims{}, {x, patch.int32s({axis}, "axis")});
  return patch.become(x, Claim::Exact, givingText(patch));
}

Outcome lowerTranspose(Lowering& patch) {
  const Permutation permutation = TRY(permutationOf(patch.graph(), patch.node()));
  return patch.become(transpose(patch, patch.input(), permutation), Claim::Exact,
                      " for the order " + listText(permutation));
}

Outcome lowerSlice(Lowering& patch) {
  const Result<SliceRanges> ranges = sliceRangesOf(patch.graph(), patch.node());
  if (ranges || !patch.target()->takesFreeSizes)
    return patch.become(slice(patch, patch.input(), TRY(ranges)), Claim::Exact, givingText(patch));
  TRY(checkConstantInput(patch, 3, "list of axes"));
  TRY(checkConstantInput(patch, 4, "list of steps"));
  const Term starts = listInput(patch, 1);
  const Term ends = listInput(patch, 2);
  const int64_t count = patch.shape(starts.id())[0];
  Ints axes = constantInts(patch.graph(), patch.input(3)).value_or(identityPermutation(count));
  const Ints steps = constantInts(patch.graph(), patch.input(4)).value_or(Ints(count, 1));
  if (std::ssize(axes) != count || steps.size() != axes.size() ||
      patch.shape(ends.id())[0] != count)
    return refuse("Its starts, ends, axes and steps differ in length.");
  for (int64_t& axis : axes) axis = TRY(normalizeAxis(axis, std::ssize(patch.inputShape())));
  return patch.become(sliceBetween(patch, patch.input(), axes, starts, ends, steps), Claim::Exact,
                      givingText(patch));
}

Outcome lowerSplit(Lowering& patch) {
  TRY(checkConstantInput(patch, 1, "list of sizes"));
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  ValueIds parts;
  int64_t start = 0;
  for (const ValueId output : patch.node().outputs) {
    if (output == ValueId::None) return decline("One of its outputs has no name.");
    if (!patch.type(output).ranked || patch.shape(output)[axis] == kFreeDim)
      return decline("The sizes of its parts are not fixed.");
    const int64_t size = patch.shape(output)[axis];
    parts.push_back(size == 0 ? patch.emptyLike(output)
                              : sliceAxis(patch, patch.input(), axis, start, size));
    start += size;
  }
  return patch.become(parts, Claim::Exact, fmt::format(" along axis {}", axis));
}

Outcome lowerConcat(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  const ValueIds& parts = patch.node().inputs;
  const int64_t limit = tfl::maxInputs(patch.target(), Builtin::CONCATENATION);
  patch.callIt(
      fmt::format("Concat of {} along axis {}", countText(std::ssize(parts), "input"), axis));
  return patch.become(
      concat(patch, parts, axis), Claim::Exact,
      std::ssize(parts) <= limit
          ? givingText(patch)
          : fmt::format(", since {} joins at most {} at a time", patch.target()->title, limit));
}

Outcome lowerExpand(Lowering& patch) {
  if (TRY(needsRunTimeSizes(patch, "shape"))) {
    const Term given = listInput(patch, 1);
    const int64_t length = patch.shape(given.id())[0];
    const int64_t rank = std::max(length, std::ssize(patch.inputShape()));
    Ints places = identityPermutation(rank);
    places.erase(places.begin(), places.end() - length);
    Term sizes = spreadOver(given, places, rank, 1);
    // A 1 keeps the input's size.
    if (patch.type(patch.input()).sizeOrZero() != 1) {
      const Term more = sizesAtEnd(patch, rank) - 1.0;
      sizes = sizes + more * convert(compute(Builtin::EQUAL, sizes, 1.0), ElementType::Int32);
    }
    return patch.become(patch.addMover(tfl::BroadcastTo{}, {patch.input(), sizes.id()}),
                        Claim::Exact, givingText(patch));
  }
  return patch.become(broadcast(patch, patch.input(), patch.outputShape()), Claim::Exact,
                      givingText(patch));
}

Outcome lowerTile(Lowering& patch) {
  if (TRY(needsRunTimeSizes(patch, "list of repeats")))
    return patch.become(patch.addMover(tfl::Tile{}, {patch.input(), listInput(patch, 1).id()}),
                        Claim::Exact, givingText(patch));
  const Ints repeats = patch.graph().constant(patch.input(1)).load().toInts();
  ValueId result = patch.input();
  if (tfl::hasKernel(patch.target(), Builtin::TILE, patch.type(result))) {
    result = patch.addMover(tfl::Tile{}, {result, patch.int32s(repeats, "repeats")});
  } else {
    for (int64_t axis = 0; axis < std::ssize(repeats); ++axis) {
      const Shape shape = patch.shape(result);
      const Shape around = aroundAxis(shape, axis);
      const Shape block{around[0], 1, around[1] * around[2]};
      result = broadcast(patch, reshape(patch, result, block), withSize(block, 1, repeats[axis]));
      result = reshape(patch, result, withSize(shape, axis, shape[axis] * repeats[axis]));
    }
  }
  return patch.become(result, Claim::Exact, givingText(patch));
}

template <class Move>
Route blockMoveRoute(Builtin builtin) {
  const auto lower = [builtin](Lowering& patch) {
    const int64_t block = patch.node().as<Move>()->block;
    return patch.become(patch.addMover(tfl::BlockMove{builtin, block}, {patch.input()}),
                        Claim::Exact, fmt::format(" with blocks of {0}×{0}", block));
  };
  return {Move{}.name(), lower, tfl::nameOf(builtin)};
}

}  // namespace

Family movementFamily() {
  return {{"lower-movement", "Lower data movement", "Lower"},
          {{"onnx.Identity", lowerIdentity, "Nothing, or RESHAPE where an output needs a copy"},
           {"onnx.Reshape", lowerReshape, "RESHAPE"},
           {"onnx.Squeeze", lowerSqueeze, "RESHAPE or SQUEEZE", "Constant axes."},
           {"onnx.Unsqueeze", lowerSqueeze, "RESHAPE or EXPAND_DIMS", "Constant axes."},
           {"onnx.Transpose", lowerTranspose, "TRANSPOSE, or RESHAPE if only axes of size 1 move"},
           {"onnx.Slice", lowerSlice, "STRIDED_SLICE", "Constant axes and steps."},
           {"onnx.Split", lowerSplit, "STRIDED_SLICE for each output"},
           {"onnx.Concat", lowerConcat, "CONCATENATION; for `micro`, ten inputs at a time"},
           {"onnx.Expand", lowerExpand, "BROADCAST_TO"},
           {"onnx.Tile", lowerTile, "TILE, or BROADCAST_TO for `micro`"},
           blockMoveRoute<nn::DepthToSpace>(Builtin::DEPTH_TO_SPACE),
           blockMoveRoute<nn::SpaceToDepth>(Builtin::SPACE_TO_DEPTH)}};
}

}  // namespace lowerdeck::lowering
