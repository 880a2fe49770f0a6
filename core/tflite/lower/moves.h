#pragma once

#include "core/tflite/lower/lowering.h"

// Rearranging elements with the target's operators. All of these keep quantization, add nothing
// where nothing would change, and stay within the target's limits on ranks and input counts.
// They take free sizes where they can tell which is which, and otherwise throw an OperandError.
namespace lowerdeck::lowering {

// [everything before the axis, the axis, everything after it]
Shape aroundAxis(const Shape& shape, int64_t axis);

ValueId reshape(Lowering& patch, ValueId x, const Shape& shape);
// For a result that may lack the output's axes of size 1.
ValueId withOutputRank(Lowering& patch, ValueId x);

ValueId transpose(Lowering& patch, ValueId x, const Permutation& permutation);
// Exchanges an axis with the last one. Doing it again undoes it.
ValueId swapWithLastAxis(Lowering& patch, ValueId x, int64_t axis);

ValueId slice(Lowering& patch, ValueId x, const SliceRanges& ranges);
ValueId sliceAxis(Lowering& patch, ValueId x, int64_t axis, int64_t start, int64_t count,
                  int64_t step = 1);
ValueId reverseAxis(Lowering& patch, ValueId x, int64_t axis);
// The given positions of one axis, in that order.
ValueId pick(Lowering& patch, ValueId x, int64_t axis, const Ints& positions);

ValueId concat(Lowering& patch, ValueIds parts, int64_t axis,
               int64_t mostAtOnce = std::numeric_limits<int64_t>::max());
ValueId broadcast(Lowering& patch, ValueId x, const Shape& shape);

}  // namespace lowerdeck::lowering
