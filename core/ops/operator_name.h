#pragma once

#include <string>

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// As a file calls it: "Conv", "CONV_2D".
inline std::string operatorNameOf(const Op& op) {
  if (const auto* record = op.as<OnnxOp>()) return record->type;
  const std::string name = op.name();
  return name.substr(name.find('.') + 1);
}

}  // namespace lowerdeck
