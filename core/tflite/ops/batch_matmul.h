#pragma once

#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

inline Permutation adjointOrder(int64_t rank, bool adjoint) {
  Permutation order = identityPermutation(rank);
  if (adjoint) std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

// Inputs: [..., M, K] and [..., K, N], whose leading axes broadcast.
struct BatchMatMul {
  static constexpr Builtin kBuiltin = Builtin::BATCH_MATMUL;
  bool adjointX = false;          // The first input is [..., K, M].
  bool adjointY = false;          // The second input is [..., N, K].
  bool asymmetricInputs = false;  // As in FullyConnected.

  OptionTable options() {
    return {101, {{"adj_x", &adjointX}, {"adj_y", &adjointY}, {"", &asymmetricInputs}}};
  }

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Dense,
            .properties = {{"adj_x", fmt::format("{}", adjointX)},
                           {"adj_y", fmt::format("{}", adjointY)}},
            .inputNames = {"x", "y"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    TRY(checkSameElement(*operands[0], *operands[1]));
    const TensorType& first = operands[0]->type;
    const TensorType& second = operands[1]->type;
    if (first.rank() < 2 || second.rank() < 2) {
      return fail("The inputs have ranks {} and {}; expected 2 or more.", first.rank(),
                  second.rank());
    }
    const Shape x = permuted(first.shape, adjointOrder(first.rank(), adjointX));
    const Shape y = permuted(second.shape, adjointOrder(second.rank(), adjointY));
    if (!unified({x.back()}, {y.end()[-2]})) {
      return fail("Cannot multiply {} by {}.", shapeText(x), shapeText(y));
    }
    Shape shape =
        TRY(broadcastShapes(Shape(x.begin(), x.end() - 2), Shape(y.begin(), y.end() - 2)));
    shape.insert(shape.end(), {x.end()[-2], y.back()});
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const auto factor = [&](ValueId input, bool adjoint) {
      return addTranspose(builder, input, adjointOrder(builder.type(input).rank(), adjoint));
    };
    return ValueIds{
        addOnnx(builder, "MatMul", {factor(inputs[0], adjointX), factor(inputs[1], adjointY)})};
  }
};

}  // namespace lowerdeck::tfl
