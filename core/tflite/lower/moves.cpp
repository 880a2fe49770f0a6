#include "core/tflite/lower/moves.h"

#include <algorithm>

#include "core/tensor/movement.h"
#include "core/tflite/ops/concatenation.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/repeat.h"
#include "core/tflite/ops/reshape.h"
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

Shape withSize(Shape shape, int64_t axis, int64_t size) {
  shape[axis] = size;
  return shape;
}

ValueId reshape(Lowering& patch, ValueId x, const Shape& shape) {
  if (patch.shape(x) == shape) return x;
  if (patch.value(x).constant) return patch.reshapedConstant(x, shape);
  if (const ValueId earlier = patch.beforeReshape(x); earlier != x) {
    return reshape(patch, earlier, shape);
  }
  return patch.addMover(tfl::Reshape{}, {x, patch.int32s(shape, "shape")});
}

ValueId transpose(Lowering& patch, ValueId x, const Permutation& permutation) {
  if (patch.value(x).constant) return patch.transposedConstant(x, permutation);
  const Shape result = permuted(patch.shape(x), permutation);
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
  return slice(patch, x,
               {withSize(Ints(shape.size(), 0), axis, start),
                withSize(Ints(shape.size(), 1), axis, step), withSize(shape, axis, count)});
}

ValueId reverseAxis(Lowering& patch, ValueId x, int64_t axis) {
  const int64_t size = patch.shape(x)[axis];
  return sliceAxis(patch, x, axis, size - 1, size, -1);
}

ValueId pick(Lowering& patch, ValueId x, int64_t axis, const Ints& positions) {
  const int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  const auto otherStep = [&](int64_t from, int64_t to) { return to - from != step; };
  if (step != 0 && std::ranges::adjacent_find(positions, otherStep) == positions.end()) {
    return sliceAxis(patch, x, axis, positions[0], std::ssize(positions), step);
  }
  return patch.addMover(tfl::Gather{axis}, {x, patch.int32s(positions, "indices")});
}

ValueId concat(Lowering& patch, ValueIds parts, int64_t axis) {
  std::erase_if(parts, [&](ValueId part) { return patch.shape(part)[axis] == 0; });
  const int64_t limit = tfl::maxInputs(patch.target(), Builtin::CONCATENATION);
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
  if (elementCount(patch.shape(x)) == elementCount(shape)) return reshape(patch, x, shape);
  return patch.addMover(tfl::BroadcastTo{}, {x, patch.int32s(shape, "shape")});
}

}  // namespace lowerdeck::lowering
