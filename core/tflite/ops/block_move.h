#pragma once

#include "core/ops/nn/block_moves.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// [N, H, W, block * block * C] to [N, H * block, W * block, C], or back.
struct BlockMove {
  Builtin builtin = Builtin::DEPTH_TO_SPACE;  // Or SPACE_TO_DEPTH.
  int64_t block = 1;

  Op meaningOf() const {
    if (builtin == Builtin::DEPTH_TO_SPACE) return nn::DepthToSpace{block};
    return nn::SpaceToDepth{block};
  }

  OptionTable options() {
    return {builtin == Builtin::DEPTH_TO_SPACE ? 94 : 19, {{"block_size", &block}}};
  }

  OpDescription describe(const Operands& operands) const {
    OpDescription description = meaningOf().describe(operands);
    description.title = nameOf(builtin);
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, 1));
    return meaningOf().infer(operands, outputCount);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    return ValueIds{builder.add(meaningOf(), inputs)};
  }
};

}  // namespace lowerdeck::tfl
