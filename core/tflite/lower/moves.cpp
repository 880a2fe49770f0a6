#include "core/tflite/lower/moves.h"

#include <algorithm>

#include "core/tensor/movement.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/concatenation.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/repeat.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/squeeze.h"
#include "core/tflite/ops/strided_slice.h"
#include "core/tflite/ops/transpose.h"

namespace lowerdeck::lowering {
namespace {

struct Reordering {
  Shape shape;
  Permutation permutation;
};

// The same transpose with as few axes as possible: without those of size 1, and with neighbours
// that stay neighbours joined.
Reordering withFewestAxes(const Shape& shape, const Permutation& permutation) {
  const Ints strides = stridesOf(shape);
  Shape sizes;  // In the result's order.
  Ints lastStrides;
  for (const int64_t axis : permutation) {
    if (shape[axis] == 1) continue;
    if (sizes.empty() || lastStrides.back() != strides[axis] * shape[axis]) {
      sizes.push_back(1);
      lastStrides.push_back(0);
    }
    sizes.back() *= shape[axis];
    lastStrides.back() = strides[axis];
  }
  Permutation back = identityPermutation(std::ssize(sizes));
  std::ranges::sort(back, std::greater{}, [&](int64_t axis) { return lastStrides[axis]; });
  return {permuted(sizes, back), inverseOf(back)};
}

// Moves each axis to the end in turn, which never takes more than three axes.
ValueId transposeAxisByAxis(Lowering& patch, ValueId x, const Reordering& plan) {
  Ints order = identityPermutation(std::ssize(plan.shape));
  for (const int64_t axis : plan.permutation) {
    const auto at = std::ranges::find(order, axis);
    const Shape around = aroundAxis(permuted(plan.shape, order), at - order.begin());
    x = transpose(patch, reshape(patch, x, around), {0, 2, 1});
    std::rotate(at, at + 1, order.end());
  }
  return x;
}

[[noreturn]] void needFixedSizes(const Shape& shape) {
  throw OperandError(
      fmt::format("For that, more of the sizes in {} must be fixed.", shapeText(shape)));
}

// A constant shape can leave only one size open. With more, only axes of size 1 can come and go.
ValueId withOtherUnitAxes(Lowering& patch, ValueId x, const Shape& shape) {
  const Shape from = patch.shape(x);
  Ints dropped;
  Ints added;
  for (int64_t old = 0, axis = 0; old < std::ssize(from) || axis < std::ssize(shape);) {
    const bool hasOld = old < std::ssize(from);
    const bool hasNew = axis < std::ssize(shape);
    if (hasOld && hasNew && from[old] == shape[axis]) {
      ++old;
      ++axis;
    } else if (hasOld && from[old] == 1) {
      dropped.push_back(old++);
    } else if (hasNew && shape[axis] == 1) {
      added.push_back(axis++);
    } else {
      needFixedSizes(from);
    }
  }
  if (!dropped.empty()) x = patch.addMover(tfl::Squeeze{dropped}, {x});
  for (const int64_t axis : added)
    x = patch.addMover(tfl::ExpandDims{}, {x, patch.int32s({axis}, "axis")});
  return x;
}

bool takesWholeAxis(const SliceRanges& ranges, const Shape& shape, int64_t axis) {
  return ranges.shape[axis] == shape[axis] && (ranges.steps[axis] == 1 || shape[axis] == 1);
}

ValueId sliceConstant(Lowering& patch, ValueId x, const SliceRanges& ranges) {
  const Constant whole = patch.value(x).constant;
  const ValueId part = patch.constant(Constant::derived(whole.element(), ranges.shape, [=] {
    return lowerdeck::slice(whole.load(), ranges.starts, ranges.steps, ranges.shape);
  }));
  std::optional<QuantParams> quant = patch.type(x).quant;
  if (!quant) return part;
  if (quant->perChannel()) {
    const int64_t axis = quant->axis;
    const QuantParams all = std::exchange(*quant, {.axis = axis});
    for (int64_t i = 0; i < ranges.shape[axis]; ++i) {
      quant->scales.push_back(all.scale(ranges.starts[axis] + i * ranges.steps[axis]));
      quant->zeroPoints.push_back(all.zeroPoint(ranges.starts[axis] + i * ranges.steps[axis]));
    }
  }
  patch.setQuantization(part, whole.element(), *quant);
  return part;
}

ValueId addStridedSlice(Lowering& patch, ValueId x, SliceRanges ranges) {
  tfl::StridedSlice op;
  Ints ends;
  for (size_t axis = 0; axis < ranges.shape.size(); ++axis) {
    int64_t& step = ranges.steps[axis];
    if (ranges.shape[axis] == 1) step = 1;
    const int64_t last = ranges.starts[axis] + step * (ranges.shape[axis] - 1);
    ends.push_back(step > 0 ? last + 1 : last - 1);
    // An end of -1 would count from the back.
    if (ends.back() < 0) op.endMask |= 1 << axis;
  }
  return patch.addMover(op, {x, patch.int32s(ranges.starts, "begin"), patch.int32s(ends, "end"),
                             patch.int32s(ranges.steps, "strides")});
}

}  // namespace

Shape aroundAxis(const Shape& shape, int64_t axis) {
  return {elementCount(Shape(shape.begin(), shape.begin() + axis)), shape[axis],
          elementCount(Shape(shape.begin() + axis + 1, shape.end()))};
}

ValueId reshape(Lowering& patch, ValueId x, const Shape& shape) {
  if (patch.shape(x) == shape) return x;
  if (patch.value(x).constant) return patch.reshapedConstant(x, shape);
  if (const ValueId earlier = patch.beforeReshape(x);
      earlier != x && std::ranges::count(shape, kFreeDim) <= 1) {
    return reshape(patch, earlier, shape);
  }
  if (std::ranges::count(shape, kFreeDim) > 1) return withOtherUnitAxes(patch, x, shape);
  return patch.addMover(tfl::Reshape{}, {x, patch.int32s(shape, "shape")});
}

ValueId withOutputRank(Lowering& patch, ValueId x) {
  const Shape& shape = patch.outputShape();
  const bool areFixed = isStatic(shape) && isStatic(patch.shape(x));
  return !areFixed && patch.shape(x).size() == shape.size() ? x : reshape(patch, x, shape);
}

ValueId transpose(Lowering& patch, ValueId x, const Permutation& permutation) {
  if (patch.value(x).constant) return patch.transposedConstant(x, permutation);
  const Shape result = permuted(patch.shape(x), permutation);
  if (!isStatic(result)) {
    Permutation moved = permutation;
    std::erase_if(moved, [&](int64_t axis) { return patch.shape(x)[axis] == 1; });
    if (isIdentity(moved)) return reshape(patch, x, result);
    return patch.addMover(tfl::Transpose{}, {x, patch.int32s(permutation, "permutation")});
  }
  const Reordering fewest = withFewestAxes(patch.shape(x), permutation);
  const int64_t limit = patch.maxRank(Builtin::TRANSPOSE);
  if (isIdentity(fewest.permutation)) return reshape(patch, x, result);
  if (std::ssize(result) <= limit) {
    return patch.addMover(tfl::Transpose{}, {x, patch.int32s(permutation, "permutation")});
  }
  const ValueId moved = std::ssize(fewest.shape) <= limit
                            ? transpose(patch, reshape(patch, x, fewest.shape), fewest.permutation)
                            : transposeAxisByAxis(patch, x, fewest);
  return reshape(patch, moved, result);
}

ValueId swapWithLastAxis(Lowering& patch, ValueId x, int64_t axis) {
  Permutation order = identityPermutation(patch.type(x).rank());
  std::swap(order[axis], order.back());
  return transpose(patch, x, order);
}

ValueId slice(Lowering& patch, ValueId x, const SliceRanges& ranges) {
  Shape shape = patch.shape(x);
  Ints cut = identityPermutation(std::ssize(shape));
  std::erase_if(cut, [&](int64_t axis) { return takesWholeAxis(ranges, shape, axis); });
  if (cut.empty()) return x;

  if (patch.value(x).constant) return sliceConstant(patch, x, ranges);
  if (!isStatic(shape)) {
    std::array<Ints, 3> bounds;
    for (const int64_t axis : cut) {
      if (shape[axis] == kFreeDim) needFixedSizes(shape);
      const int64_t end = ranges.starts[axis] + ranges.steps[axis] * ranges.shape[axis];
      bounds[0].push_back(ranges.starts[axis]);
      bounds[1].push_back(end < 0 ? -shape[axis] - 1 : end);
      bounds[2].push_back(ranges.steps[axis]);
    }
    return sliceBetween(patch, x, cut, listTerm(patch, bounds[0]), listTerm(patch, bounds[1]),
                        bounds[2]);
  }
  if (std::ssize(shape) <= patch.maxRank(Builtin::STRIDED_SLICE)) {
    return addStridedSlice(patch, x, ranges);
  }
  for (const int64_t axis : cut) {
    x = sliceAxis(patch, reshape(patch, x, aroundAxis(shape, axis)), 1, ranges.starts[axis],
                  ranges.shape[axis], ranges.steps[axis]);
    shape[axis] = ranges.shape[axis];
  }
  return reshape(patch, x, shape);
}

ValueId sliceAxis(Lowering& patch, ValueId x, int64_t axis, int64_t start, int64_t count,
                  int64_t step) {
  const Shape& shape = patch.shape(x);
  if (shape[axis] == kFreeDim) needFixedSizes(shape);
  return slice(patch, x,
               {withSize(Ints(shape.size(), 0), axis, start),
                withSize(Ints(shape.size(), 1), axis, step), withSize(shape, axis, count)});
}

ValueId reverseAxis(Lowering& patch, ValueId x, int64_t axis) {
  const int64_t size = patch.shape(x)[axis];
  if (size == kFreeDim)
    return sliceBetween(patch, x, {axis}, listTerm(patch, {-1}), listTerm(patch, {-Expr::kEnd}),
                        {-1});
  return sliceAxis(patch, x, axis, size - 1, size, -1);
}

ValueId pick(Lowering& patch, ValueId x, int64_t axis, const Ints& positions) {
  const int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  const auto otherStep = [&](int64_t from, int64_t to) { return to - from != step; };
  if (step != 0 && patch.shape(x)[axis] != kFreeDim &&
      std::ranges::adjacent_find(positions, otherStep) == positions.end()) {
    return sliceAxis(patch, x, axis, positions[0], std::ssize(positions), step);
  }
  return patch.addMover(tfl::Gather{axis}, {x, patch.int32s(positions, "indices")});
}

ValueId concat(Lowering& patch, ValueIds parts, int64_t axis, int64_t mostAtOnce) {
  std::erase_if(parts, [&](ValueId part) { return patch.shape(part)[axis] == 0; });
  const int64_t limit =
      std::min(mostAtOnce, tfl::maxInputs(patch.target(), Builtin::CONCATENATION));
  while (parts.size() > 1) {
    ValueIds joined;
    for (int64_t first = 0; first < std::ssize(parts); first += limit) {
      const ValueIds group(parts.begin() + first,
                           parts.begin() + std::min<int64_t>(first + limit, std::ssize(parts)));
      joined.push_back(group.size() == 1 ? group[0] : patch.add(tfl::Concatenation{axis}, group));
      const auto codedAlike = [&](ValueId part) {
        return patch.type(part).quant == patch.type(group[0]).quant;
      };
      if (group.size() > 1 && std::ranges::all_of(group, codedAlike)) {
        patch.setQuantizationLike(joined.back(), group[0]);
      }
    }
    parts = joined;
  }
  return parts.at(0);
}

ValueId broadcast(Lowering& patch, ValueId x, const Shape& shape) {
  if (!isStatic(shape)) needFixedSizes(shape);
  if (elementCount(patch.shape(x)) == elementCount(shape)) return reshape(patch, x, shape);
  return patch.addMover(tfl::BroadcastTo{}, {x, patch.int32s(shape, "shape")});
}

}  // namespace lowerdeck::lowering
