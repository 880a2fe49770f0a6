#pragma once

#include "core/edit/edit.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// What edits can change the values of: a constant, or the output of a Constant node. It tests false
// for any other value.
Constant editableConstant(const Graph& graph, ValueId value);

// The numbers that its elements stand for. It fails if the model's file can no longer be read.
Result<Tensor> realsOfConstant(const Graph& graph, ValueId constant);

// Up to `count` elements from `start`, in row-major order. None if that is outside.
edit::Numbers numbersFrom(const Tensor& tensor, int64_t start, int64_t count);

}  // namespace lowerdeck
