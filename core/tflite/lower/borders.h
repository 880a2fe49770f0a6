#pragma once

#include "core/tflite/lower/lowering.h"
#include "core/tflite/lower/term.h"

// Padding with the target's operators. There is an amount for every axis, and a negative one crops.
namespace lowerdeck::lowering {

// `value` is a scalar; without one it pads with zeros.
ValueId pad(Lowering& patch, ValueId x, const Ints& before, const Ints& after,
            ValueId value = ValueId::None);
ValueId padAxis(Lowering& patch, ValueId x, int64_t axis, int64_t before, int64_t after);

// What continues a b c to the left.
enum class Border {
  Edge,       // a a | a b c
  Reflect,    // c b | a b c
  Symmetric,  // b a | a b c
  Wrap,       // b c | a b c
};
ValueId padWithBorder(Lowering& patch, ValueId x, const Ints& before, const Ints& after,
                      Border border);

// The amounts are lists of one, which may be computed.
ValueId padFreeAxis(Lowering& patch, ValueId x, int64_t axis, const Term& before, const Term& after,
                    Border border);

// Amounts for the spatial axes, as amounts for every axis of channel-last data.
Ints onSpatialAxes(Ints amounts);

}  // namespace lowerdeck::lowering
