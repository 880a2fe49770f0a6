#pragma once

#include <schema_generated.h>

#include "core/tflite/ops/builtin.h"

namespace lowerdeck {

// The operator with its options, or which of them its struct lacks. `output` is the type of its
// first output, and `intermediates` are those of the tensors that the record lists as such.
Result<Op> readOptions(tfl::Builtin builtin, const schema::Operator& record,
                       const SharedBytes& file, const TensorType& output,
                       const Types& intermediates);

}  // namespace lowerdeck
