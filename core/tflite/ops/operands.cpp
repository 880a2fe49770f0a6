#include "core/tflite/ops/operands.h"

#include "core/base/text.h"
#include "core/graph/limits.h"

namespace lowerdeck::tfl {

Result<void> checkOperands(const Operands& operands, size_t required, size_t optional) {
  if (operands.size() < required || operands.size() > required + optional) {
    return fail("It has {}; expected {}{}.", countText(std::ssize(operands), "input"), required,
                optional > 0 ? fmt::format(" to {}", required + optional) : "");
  }
  for (size_t index = 0; index < operands.size(); ++index) {
    const Value* operand = operands[index];
    if (!operand && index < required) return fail("Input {} is missing.", index);
    if (operand && !operand->type.ranked)
      return fail("The rank of '{}' is not known.", operand->name);
  }
  return {};
}

Result<void> checkRank(const Value& operand, int64_t rank) {
  if (operand.type.rank() == rank) return {};
  return fail("'{}' is {}; expected rank {}.", operand.name, shapeText(operand.type.shape), rank);
}

Result<void> checkSameElement(const Value& first, const Value& second) {
  if (first.type.realElement() == second.type.realElement()) return {};
  return fail("'{}' is {} and '{}' is {}; expected one type.", first.name,
              nameOf(first.type.realElement()), second.name, nameOf(second.type.realElement()));
}

Result<Ints> intsOf(const Value& operand) {
  if (!operand.constant || !isInteger(operand.type.realElement())) {
    return fail("'{}' is not an integer constant.", operand.name);
  }
  return operand.constant.load().toInts();
}

Result<Ints> intsOf(const Value& operand, int64_t count) {
  Ints values = TRY(intsOf(operand));
  if (std::ssize(values) == count) return values;
  return fail("'{}' has {}; expected {}.", operand.name, countText(std::ssize(values), "element"),
              count);
}

Result<Ints> sizesIn(const Value& list) {
  if (list.constant) return intsOf(list);
  const int64_t count = elementCount(list.type.shape);
  if (!isInteger(list.type.realElement()) || count == kFreeDim || count > 2 * kMaxRank)
    return fail("'{}' is {}; expected a few integers.", list.name, typeText(list.type));
  return Ints(count, kFreeDim);
}

Expr listOf(Builder& builder, ValueId id) {
  if (const Result<Ints> known = intsOf(builder.value(id)))
    return {builder, builder.int64s(*known)};
  return Expr(builder, id).to(ElementType::Int64).reshape(Shape{elementCount(builder.shape(id))});
}

Result<int64_t> axisIn(const Value& operand, const Value& data) {
  return normalizeAxis(TRY(intsOf(operand, 1))[0], data.type.rank());
}

std::string intsText(const Value& operand) { return listText(intsOf(operand).value_or(Ints{})); }

OpDescription describeAlong(Builtin builtin, int64_t axis) {
  return {.title = nameOf(builtin),
          .summary = fmt::format("axis {}", axis),
          .category = OpCategory::Movement,
          .properties = {{"axis", std::to_string(axis)}}};
}

Types outputLike(const Value& data, Shape shape) {
  return {{.element = data.type.realElement(), .shape = std::move(shape)}};
}

Result<Types> inferElementwise(const Operands& operands) {
  TRY(checkOperands(operands, 1));
  return outputLike(*operands[0], operands[0]->type.shape);
}

}  // namespace lowerdeck::tfl
