#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

inline Result<Permutation> checkedPermutation(const Value& data, const Value& order) {
  Permutation permutation = TRY(intsOf(order, data.type.rank()));
  for (int64_t& axis : permutation) axis = TRY(normalizeAxis(axis, data.type.rank()));
  if (!isPermutation(permutation)) return fail("[{}] is not a permutation.", intsText(order));
  return permutation;
}

// Inputs: data, and the permutation.
struct Transpose {
  static constexpr Builtin kBuiltin = Builtin::TRANSPOSE;

  OpDescription describe(const Operands& operands) const {
    return {.summary = intsText(*operands[1]),
            .category = OpCategory::Movement,
            .inputNames = {"input", "permutation"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const Permutation permutation = TRY(checkedPermutation(*operands[0], *operands[1]));
    return outputLike(*operands[0], permuted(operands[0]->type.shape, permutation));
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Permutation permutation =
        TRY(checkedPermutation(builder.value(inputs[0]), builder.value(inputs[1])));
    return ValueIds{addTranspose(builder, inputs[0], permutation)};
  }
};

}  // namespace lowerdeck::tfl
