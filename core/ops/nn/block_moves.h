#pragma once

#include "core/graph/builder.h"

namespace lowerdeck::nn {

// [N, H, W, block * block * C] to [N, H * block, W * block, C]. Input channel
// (row * block + column) * C + c goes to channel c, which is ONNX's DCR mode and TFLite's only one.
struct DepthToSpace {
  int64_t block = 1;

  std::string name() const { return "nn.DepthToSpace"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

// The inverse of DepthToSpace.
struct SpaceToDepth {
  int64_t block = 1;

  std::string name() const { return "nn.SpaceToDepth"; }
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

}  // namespace lowerdeck::nn
