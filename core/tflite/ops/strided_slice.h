#pragma once

#include <algorithm>
#include "core/base/text.h"
#include "core/ops/onnx/parameters.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

inline bool masks(int32_t mask, int64_t axis) { return axis < 32 && ((mask >> axis) & 1) != 0; }

// Counts a negative index from the end, and stops at the edges that a walk in `step`s can reach.
inline int64_t clampedBound(int64_t index, int64_t size, int64_t step) {
  const int64_t fromStart = index < 0 ? index + size : index;
  return step > 0 ? std::clamp<int64_t>(fromStart, 0, size)
                  : std::clamp<int64_t>(fromStart, -1, size - 1);
}

// Inputs: data, and begin, end and strides with one entry for each axis.
struct StridedSlice {
  static constexpr Builtin kBuiltin = Builtin::STRIDED_SLICE;
  // Bit i is about axis i.
  int32_t beginMask = 0;       // Starts at the edge, whatever begin says.
  int32_t endMask = 0;         // Runs to the edge, whatever end says.
  int32_t shrinkAxisMask = 0;  // Takes the one element at begin, and drops the axis.

  // With masks and negative indices resolved. Shrunk axes are still there, with size 1.
  Result<SliceRanges> ranges(const Operands& operands) const {
    TRY(checkOperands(operands, 4));
    const Shape& shape = operands[0]->type.shape;
    const Ints begins = TRY(intsOf(*operands[1]));
    if (begins.size() > shape.size()) {
      return fail("There are {} bounds for {}.", begins.size(), shapeText(shape));
    }
    const Ints ends = TRY(intsOf(*operands[2], std::ssize(begins)));
    const Ints steps = TRY(intsOf(*operands[3], std::ssize(begins)));

    SliceRanges result{Ints(shape.size(), 0), Ints(shape.size(), 1), shape};
    for (int64_t axis = 0; axis < std::ssize(begins); ++axis) {
      const int64_t size = shape[axis];
      const int64_t step = steps[axis];
      if (step == 0) return fail("The stride of axis {} is 0.", axis);
      const int64_t first = step > 0 ? 0 : size - 1;
      const int64_t past = step > 0 ? size : -1;
      const int64_t begin = masks(beginMask, axis) ? first : clampedBound(begins[axis], size, step);
      const int64_t end = masks(endMask, axis) ? past : clampedBound(ends[axis], size, step);
      const int64_t distance = step > 0 ? end - begin : begin - end;
      result.starts[axis] = begin;
      result.steps[axis] = step;
      result.shape[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
      if (masks(shrinkAxisMask, axis)) {
        if (begin == past) return fail("Index {} is outside an axis of {}.", begins[axis], size);
        result.shape[axis] = 1;
      }
    }
    return result;
  }

  OptionTable options() {
    return {32,
            {{"begin_mask", &beginMask},
             {"end_mask", &endMask},
             {"", Required{0, "It uses an ellipsis."}},
             {"", Required{0, "It adds a new axis."}},
             {"shrink_axis_mask", &shrinkAxisMask},
             {"", Required{false, "Its ends are offsets."}}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description{.category = OpCategory::Movement,
                              .inputNames = {"input", "begin", "end", "strides"}};
    if (const auto resolved = ranges(operands)) {
      description.summary = "from " + listText(resolved->starts);
      description.properties = {{"starts", listText(resolved->starts)},
                                {"steps", listText(resolved->steps)},
                                {"sizes", listText(resolved->shape)}};
    }
    return description;
  }

  Result<Types> infer(const Operands& operands, int) const {
    const Shape sizes = TRY(ranges(operands)).shape;
    const int64_t bounded = operands[1]->constant.size();
    Shape shape;
    for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
      if (axis >= bounded || !masks(shrinkAxisMask, axis)) shape.push_back(sizes[axis]);
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Operands operands = builder.operandsOf(inputs);
    const SliceRanges taken = TRY(ranges(operands));
    const Shape shape = TRY(infer(operands, 1))[0].shape;
    Ints ends;
    for (size_t axis = 0; axis < taken.starts.size(); ++axis) {
      const int64_t end = taken.starts[axis] + taken.steps[axis] * taken.shape[axis];
      // ONNX counts a negative end from the back.
      ends.push_back(end < 0 ? -operands[0]->type.shape[axis] - 1 : end);
    }
    const ValueId sliced =
        addOnnx(builder, "Slice",
                {inputs[0], builder.int64s(taken.starts, "starts"), builder.int64s(ends, "ends"),
                 builder.int64s(identityPermutation(std::ssize(ends)), "axes"),
                 builder.int64s(taken.steps, "steps")});
    return ValueIds{addReshape(builder, sliced, shape)};
  }
};

}  // namespace lowerdeck::tfl
