#pragma once

#include <schema_generated.h>

#include "core/ops/tfl/builtin.h"

namespace lowerdeck {

// The operator with its options, or which of them its struct lacks. `output` is the type of its
// first output.
Result<Op> readOptions(tfl::Builtin builtin, const schema::Operator& record,
                       const TensorType& output);

}  // namespace lowerdeck
