#pragma once

#include "core/tflite/lower/term.h"

namespace lowerdeck::lowering {

// Lists of sizes and bounds, as the int32 operands that TFLite's operators take. They are constants
// where that is possible.

Term listTerm(Lowering& patch, const Ints& numbers);
Term sizesOf(Lowering& patch, ValueId x);
Term sizesOf(Lowering& patch, ValueId x, const Ints& axes);
// An input of the node. What lies beyond int32 stands for "to the end", and is clamped.
Term listInput(Lowering& patch, size_t index);
// A list of `count`, with the entries of `list` at these places and `filler` at the others.
Term spreadOver(const Term& list, const Ints& places, int64_t count, int64_t filler);

// Whether a lowered value is known to fit into int32, from how it is computed.
bool fitsInt32(const Graph& graph, ValueId id);

// These take free sizes, and bounds that count from the end where they are negative.
ValueId sliceBetween(Lowering& patch, ValueId x, const Ints& axes, const Term& starts,
                     const Term& ends, const Ints& steps);
// It drops that many elements at the start and at the end of each axis.
ValueId cropEnds(Lowering& patch, ValueId x, const Ints& before, const Ints& after);
// The int32 positions from one number up to another.
Term positionsBetween(const Term& start, const Term& end);

}  // namespace lowerdeck::lowering
