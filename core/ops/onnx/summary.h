#pragma once

#include <string>

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// The numbers of a short list, and the shape of anything else.
std::string constantText(const Constant& constant);

// One line about the constants and attributes of a node whose description is otherwise complete.
std::string summaryOf(const OnnxOp& op, const Operands& operands, const OpDescription& described);

}  // namespace lowerdeck
