#pragma once

#include <algorithm>
#include <ranges>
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

  // With masks and negative indices resolved. Shrunk axes are still there, with size 1. Where a
  // size is free, its start says nothing.
  Result<SliceRanges> ranges(const Operands& operands) const {
    TRY(checkOperands(operands, 4));
    const Shape& shape = operands[0]->type.shape;
    const Ints begins = TRY(sizesIn(*operands[1]));
    if (begins.size() > shape.size()) {
      return fail("There are {} bounds for {}.", begins.size(), shapeText(shape));
    }
    const Ints ends = TRY(sizesIn(*operands[2]));
    if (ends.size() != begins.size())
      return fail("There are {} starts and {} ends.", begins.size(), ends.size());
    const Ints steps = TRY(intsOf(*operands[3], std::ssize(begins)));

    SliceRanges result{Ints(shape.size(), 0), Ints(shape.size(), 1), shape};
    for (int64_t axis = 0; axis < std::ssize(begins); ++axis) {
      const int64_t size = shape[axis];
      const int64_t step = steps[axis];
      if (step == 0) return fail("The stride of axis {} is 0.", axis);
      if (size == kFreeDim || !(operands[1]->constant || masks(beginMask, axis)) ||
          !(operands[2]->constant || masks(endMask, axis))) {
        result.steps[axis] = step;
        result.shape[axis] = masks(shrinkAxisMask, axis) ? 1 : kFreeDim;
        continue;
      }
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

  ValueId spellAtRunTime(Builder& builder, const ValueIds& inputs, const SliceRanges& taken) const {
    const Expr data(builder, inputs[0]);
    const int64_t count = builder.value(inputs[3]).constant.size();
    Ints steps(taken.steps.begin(), taken.steps.begin() + count);
    Ints dropped;
    for (int64_t axis = 0; axis < count; ++axis) {
      if (masks(shrinkAxisMask, axis)) steps[dropped.emplace_back(axis)] = 1;
    }
    // A bound as it is given, unless its bit says that it lies at the edge.
    const auto bounds = [&](ValueId given, int32_t mask, int64_t edge) {
      Ints factors(count, 1);
      Ints terms(count);
      for (int64_t axis = 0; axis < count; ++axis) {
        if (masks(mask, axis))
          std::tie(factors[axis], terms[axis]) = std::pair(0, steps[axis] > 0 ? edge : -1 - edge);
      }
      const Result<Ints> known = intsOf(builder.value(given));
      if (!known) return listOf(builder, given) * data.list(factors) + data.list(terms);
      for (int64_t axis = 0; axis < count; ++axis) terms[axis] += factors[axis] * (*known)[axis];
      return data.list(terms);
    };
    const Expr starts = bounds(inputs[1], beginMask, 0);
    const Expr ends = bounds(inputs[2], endMask | shrinkAxisMask, Expr::kEnd);
    Expr part = data.apply("Slice",
                           {starts, ends, data.list(identityPermutation(count)), data.list(steps)});
    Shape shape = taken.shape;
    for (const int64_t axis : dropped) shape[axis] = kFreeDim;
    builder.setShape(part, {.shape = shape});
    for (const int64_t axis : dropped | std::views::reverse) part = part.at(axis, 0);
    return part;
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
    if (const auto resolved = ranges(operands); resolved && isStatic(resolved->shape)) {
      description.summary = "from " + listText(resolved->starts);
      description.properties = {{"starts", listText(resolved->starts)},
                                {"steps", listText(resolved->steps)},
                                {"sizes", listText(resolved->shape)}};
    }
    return description;
  }

  Result<Types> infer(const Operands& operands, int) const {
    const Shape sizes = TRY(ranges(operands)).shape;
    const int64_t bounded = operands[3]->constant.size();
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
    if (!isStatic(operands[0]->type.shape) || !operands[1]->constant || !operands[2]->constant)
      return ValueIds{spellAtRunTime(builder, inputs, taken)};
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
