#pragma once

#include "core/ops/nn/if.h"
#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Its branches lie in the graph, as those of nn::If do. A file has a subgraph for each.
struct If {
  static constexpr Builtin kBuiltin = Builtin::IF;
  static constexpr int kOptionsTag = 92;

  OpDescription describe(const Operands& operands) const {
    return {.inputNames = nn::If{}.describe(operands).inputNames};
  }
  Result<Types> infer(const Operands& operands, int outputCount) const {
    return nn::If{}.infer(operands, outputCount);
  }
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    return builder.addMany(nn::If{}, inputs, outputCount);
  }
};

// See OpKind::While. Its outputs are what it carries, at the end.
struct While {
  static constexpr Builtin kBuiltin = Builtin::WHILE;
  static constexpr int kOptionsTag = 93;

  OpDescription describe(const Operands&) const { return {.inputNames = {"condition"}}; }

  // The body may change the sizes.
  Result<Types> infer(const Operands& operands, int outputCount) const {
    TRY(checkOperands(operands, outputCount + 1));
    Types types;
    for (const Value* carried : std::span(operands).subspan(1))
      types.push_back(TensorType::unranked(carried->type.realElement()));
    return types;
  }
  Result<ValueIds> spell(Builder&, const ValueIds&, int) const {
    return fail("A WHILE needs its body.");
  }
};

}  // namespace lowerdeck::tfl
