#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// From float32, or from other codes. The real numbers stay the same: give the output its type with
// Builder::setQuantization.
struct Quantize {
  static constexpr Builtin kBuiltin = Builtin::QUANTIZE;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Conversion, .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int) const { return inferElementwise(operands); }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{addOnnx(builder, "Identity", inputs)};
  }
};

// From codes or float16 to float32.
struct Dequantize {
  static constexpr Builtin kBuiltin = Builtin::DEQUANTIZE;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Conversion, .inputNames = {"input"}};
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    return Cast{ElementType::Float32}.infer(operands, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    if (builder.type(inputs[0]).element == ElementType::Float32) {
      return ValueIds{addOnnx(builder, "Identity", inputs)};
    }
    return ValueIds{builder.add(Cast{ElementType::Float32}, inputs)};
  }
};

}  // namespace lowerdeck::tfl
