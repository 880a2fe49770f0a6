#pragma once

#include <schema_generated.h>

#include "core/tflite/ops/builtin.h"

namespace lowerdeck {

// The operator with its options, or which of them its struct lacks. `output` is the type of its
// first output, and `intermediates` are those of the tensors that the record lists as such.
Result<Op> readOptions(tfl::Builtin builtin, const schema::Operator& record,
                       const SharedBytes& file, const TensorType& output,
                       const Types& intermediates);

// The subgraphs that an IF, a WHILE or a CALL_ONCE names. `tag` is that of its options.
Result<Ints> readSubgraphIndices(const schema::Operator& record, const SharedBytes& file, int tag,
                                 size_t count);

// The name that a VAR_HANDLE gives its variable.
Result<std::string> readVariableName(const schema::Operator& record, const SharedBytes& file);

inline constexpr int kCallOnceOptionsTag = 103;
inline constexpr int kVarHandleOptionsTag = 111;

}  // namespace lowerdeck
