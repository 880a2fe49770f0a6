#pragma once

#include <functional>
#include <map>

#include "core/mnn/ops/operator.h"
#include "core/ops/onnx/onnx_op.h"

// What each of a file's operators means. Where they can, spellings take shapes and axes that are
// only known at run time, since files compute those even when all sizes are fixed.
namespace lowerdeck::mnn {

// One operator being spelled. Whatever does not fit throws an OperandError.
struct Spelling {
  Builder& builder;
  const Operator& op;
  ValueIds inputs;
  int outputCount = 1;

  template <class... Args>
  [[noreturn]] static void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw OperandError(fmt::format(format, std::forward<Args>(args)...));
  }
  template <class T>
  static T must(Result<T> result) {
    if (!result) refuse("{}", result.error().message);
    return std::move(*result);
  }

  bool has(size_t index) const { return index < inputs.size(); }
  ValueId input(size_t index = 0) const {
    if (!has(index)) refuse("Input {} is missing.", index);
    return inputs[index];
  }
  const TensorType& type(size_t index = 0) const { return builder.type(input(index)); }
  int64_t rank(size_t index = 0) const {
    if (!type(index).ranked)
      refuse("The rank of '{}' is not known.", builder.value(input(index)).name);
    return type(index).rank();
  }
  const Shape& fixedShape(size_t index = 0) const {
    if (!type(index).hasStaticShape())
      refuse("The shape of '{}' is not fixed.", builder.value(input(index)).name);
    return type(index).shape;
  }
  bool isConstant(size_t index) const {
    return static_cast<bool>(builder.value(input(index)).constant);
  }
  Ints ints(size_t index) const {
    if (!isConstant(index))
      refuse("'{}' is only known at run time.", builder.value(input(index)).name);
    return builder.value(input(index)).constant.load().toInts();
  }
  // As the int64 list that ONNX takes.
  ValueId list(size_t index) const {
    if (isConstant(index)) return builder.int64s(ints(index));
    const ValueId wide = addCast(builder, input(index), ElementType::Int64);
    return type(index).rank() == 1 ? wide : addReshape(builder, wide, {kFreeDim});
  }
  // Input `index` if it is there, and otherwise the table's numbers.
  ValueId listOr(size_t index, const std::vector<int32_t>& numbers) const {
    if (has(index)) return list(index);
    return numbers.empty() ? ValueId::None : builder.int64s(Ints(numbers.begin(), numbers.end()));
  }

  ValueId add(std::string type, ValueIds operands, std::vector<Attribute> attributes = {}) const {
    while (operands.back() == ValueId::None) operands.pop_back();
    return addOnnx(builder, std::move(type), operands, std::move(attributes));
  }
  ValueId number(double value) const { return builder.scalar(value, type().realElement()); }
  ValueId asInt32(ValueId id) const { return addCast(builder, id, ElementType::Int32); }
};

struct Meaning {
  OpCategory category;
  std::function<ValueIds(const Spelling&)> spell;

  Meaning(OpCategory kind, ValueIds (*many)(const Spelling&)) : category(kind), spell(many) {}
  Meaning(OpCategory kind, ValueId (*one)(const Spelling&))
      : category(kind), spell([one](const Spelling& s) { return ValueIds{one(s)}; }) {}
};
using Meanings = std::map<OpType, Meaning>;

Meanings layerMeanings();
Meanings arithmeticMeanings();
Meanings movementMeanings();

Activation activationOf(const Operator& convolution);

}  // namespace lowerdeck::mnn
