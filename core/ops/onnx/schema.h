#pragma once

#include <string>
#include <vector>

#include "core/ops/onnx/onnx_op.h"

// What libonnx knows about an operator.
namespace lowerdeck {

// The opset in which the operator last changed, up to its own; 0 if libonnx does not know it.
int64_t schemaVersionOf(const OnnxOp& op);

std::vector<std::string> schemaInputNames(const OnnxOp& op);

}  // namespace lowerdeck
