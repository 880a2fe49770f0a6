#pragma once

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// Whether the node would mean the same without this attribute of its own.
bool isAtDefault(const OnnxOp& op, const Attribute& attribute);

}  // namespace lowerdeck
