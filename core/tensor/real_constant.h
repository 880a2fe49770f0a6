#pragma once

#include "core/tensor/constant.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// The numbers that a constant of this type stands for, as float32, worked out when they are needed.
Constant realConstant(const Constant& stored, const TensorType& type);

}  // namespace lowerdeck
