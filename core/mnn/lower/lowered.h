#pragma once

#include "core/mnn/ops/operator.h"

namespace lowerdeck::mnn {

// An operator of MNN's as quantization and measuring see it: channel-last, like every lowered
// graph. Writing a file moves the channels first again, and packs them.
struct Lowered {
  OpType type;
  Op meaning;
  OpTraits traits;

  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const {
    return meaning.infer(operands, outputCount);
  }
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    return builder.addMany(meaning, inputs, outputCount);
  }
};

inline OpTraits traitsOf(const Lowered& op) { return op.traits; }

// A Quantize or a Dequantize becomes a Conversion.
Op loweredAs(OpType type, const Op& meaning);

}  // namespace lowerdeck::mnn
