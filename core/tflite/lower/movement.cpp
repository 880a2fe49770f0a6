#include "core/base/text.h"
#include "core/ops/nn/block_moves.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/block_move.h"
#include "core/tflite/ops/repeat.h"

// Reshape, Transpose, Slice, Concat ...  =>  TFLite's own, within the target's limits
namespace lowerdeck::lowering {
namespace {

// The output's shape is static, but only a constant input proves that it is the right one.
Result<void> checkConstantInput(const Lowering& patch, size_t index, std::string_view role) {
  if (!patch.node().hasInput(index) || patch.graph().constant(patch.input(index))) return {};
  return fail("Its {} '{}' is only known at run time.", role, patch.value(patch.input(index)).name);
}

std::string givingText(const Lowering& patch) {
  return ", giving " + (patch.outputShape().empty() ? "a scalar" : shapeText(patch.outputShape()));
}

Outcome lowerIdentity(Lowering& patch) { return patch.become(patch.input(), Claim::Exact); }

Outcome lowerReshape(Lowering& patch) {
  TRY(checkConstantInput(patch, 1, "shape"));
  return patch.become(reshape(patch, patch.input(), patch.outputShape()), Claim::Exact,
                      givingText(patch));
}

Outcome lowerTranspose(Lowering& patch) {
  const Permutation permutation = TRY(permutationOf(patch.graph(), patch.node()));
  return patch.become(transpose(patch, patch.input(), permutation), Claim::Exact,
                      " for the order " + listText(permutation));
}

Outcome lowerSlice(Lowering& patch) {
  const SliceRanges ranges = TRY(sliceRangesOf(patch.graph(), patch.node()));
  return patch.become(slice(patch, patch.input(), ranges), Claim::Exact, givingText(patch));
}

Outcome lowerSplit(Lowering& patch) {
  TRY(checkConstantInput(patch, 1, "list of sizes"));
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  ValueIds parts;
  int64_t start = 0;
  for (const ValueId output : patch.node().outputs) {
    if (output == ValueId::None) return decline("One of its outputs has no name.");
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
  TRY(checkConstantInput(patch, 1, "shape"));
  return patch.become(broadcast(patch, patch.input(), patch.outputShape()), Claim::Exact,
                      givingText(patch));
}

Outcome lowerTile(Lowering& patch) {
  TRY(checkConstantInput(patch, 1, "list of repeats"));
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
           {"onnx.Reshape", lowerReshape, "RESHAPE", "Constant shape."},
           {"onnx.Transpose", lowerTranspose, "TRANSPOSE, or RESHAPE if only axes of size 1 move"},
           {"onnx.Slice", lowerSlice, "STRIDED_SLICE", "Constant bounds."},
           {"onnx.Split", lowerSplit, "STRIDED_SLICE for each output", "Constant sizes."},
           {"onnx.Concat", lowerConcat, "CONCATENATION; for `micro`, ten inputs at a time"},
           {"onnx.Expand", lowerExpand, "BROADCAST_TO", "Constant shape."},
           {"onnx.Tile", lowerTile, "TILE, or BROADCAST_TO for `micro`", "Constant repeats."},
           blockMoveRoute<nn::DepthToSpace>(Builtin::DEPTH_TO_SPACE),
           blockMoveRoute<nn::SpaceToDepth>(Builtin::SPACE_TO_DEPTH)}};
}

}  // namespace lowerdeck::lowering
