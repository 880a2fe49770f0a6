#include "core/ops/nn/if.h"

#include <algorithm>

namespace lowerdeck::nn {

OpDescription If::describe(const Operands& operands) const {
  OpDescription description{.title = "If", .inputNames = {"condition"}};
  description.inputNames.resize(1 + operands.size() / 2, "then");
  description.inputNames.resize(operands.size(), "else");
  return description;
}

Result<Types> If::infer(const Operands& operands, int outputCount) const {
  if (std::ssize(operands) != 1 + 2 * outputCount || std::ranges::count(operands, nullptr) > 0)
    return fail("Its branches do not fit its {}.", countText(outputCount, "output"));
  if (const TensorType& condition = operands[0]->type;
      condition.sizeOrZero() > 1 || condition.element != ElementType::Bool)
    return fail("Its condition is {}; expected one bool.", typeText(condition));
  Types types;
  for (int i = 0; i < outputCount; ++i) {
    const TensorType& first = operands[1 + i]->type;
    const TensorType& second = operands[1 + outputCount + i]->type;
    TensorType& type = types.emplace_back(TensorType::unranked(first.realElement()));
    if (!first.ranked || !second.ranked || first.rank() != second.rank()) continue;
    type.ranked = true;
    for (int64_t axis = 0; axis < first.rank(); ++axis)
      type.shape.push_back(first.shape[axis] == second.shape[axis] ? first.shape[axis] : kFreeDim);
  }
  return types;
}

Result<ValueIds> If::spell(Builder&, const ValueIds&, int) const {
  return fail("An If needs its branches.");
}

}  // namespace lowerdeck::nn
