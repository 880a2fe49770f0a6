// A TFLite operator's options are the fields of its struct. They go by the schema's names, except
// that a height and a width are one list.

#include <algorithm>
#include <limits>

#include "core/ops/attributes/numbers.h"
#include "core/tflite/attributes.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

// In the order of the type's values.
std::vector<std::string> wordsFor(Activation) { return {"NONE", "RELU", "RELU_N1_TO_1", "RELU6"}; }
std::vector<std::string> wordsFor(tfl::Padding) { return {"SAME", "VALID"}; }
std::vector<std::string> wordsFor(bool) { return {"false", "true"}; }

// Calls `visit` with the name of each option that users edit, and its field in a copy of the
// struct.
template <class Visit>
Result<Op> withEachOption(const Op& op, const Visit& visit) {
  const std::optional<Builtin> builtin = tfl::builtinOf(op);
  if (!builtin) return op;
  return tfl::rowOf(*builtin).options.revise(
      op, [&](const tfl::OptionTable& options) -> Result<void> {
        for (const tfl::Option& option : options.slots) {
          const auto visitPlace = [&]<class T>(T place) -> Result<void> {
            if constexpr (std::is_pointer_v<T>) return visit(std::string(option.name), *place);
            if constexpr (std::is_same_v<T, tfl::Entry>) {
              if (place.index == 0) return visit(std::string(option.name), *place.list);
            }
            return {};
          };
          if (!option.name.empty()) TRY(std::visit(visitPlace, option.place));
        }
        return {};
      });
}

template <class T>
AttributeField optionField(const std::string& name, const T& value) {
  using enum AttributeField::Kind;
  AttributeField field{.name = name, .required = true};
  if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
    field.kind = Word;
    field.choices = wordsFor(value);
    field.value = field.choices.at(static_cast<size_t>(value));
  } else if constexpr (std::is_same_v<T, Ints>) {
    field.kind = Integers;
    field.value = edit::Numbers(value.begin(), value.end());
    if (name != "squeeze_dims") field.help = "One for each axis of the picture, height first.";
  } else if constexpr (std::is_same_v<T, float>) {
    field.kind = Real;
    field.value = edit::numberOf(value);
  } else {
    field.value = static_cast<edit::Number>(value);
  }
  return field;
}

template <class T>
Result<void> setOptionField(const std::string& name, T& field, const edit::Setting& value) {
  if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
    const std::vector<std::string> words = wordsFor(field);
    field = static_cast<T>(std::ranges::find(words, std::get<std::string>(value)) - words.begin());
  } else if constexpr (std::is_same_v<T, Ints>) {
    const auto& numbers = std::get<edit::Numbers>(value);
    if (name != "squeeze_dims" && numbers.size() != field.size()) {
      return fail("It takes {} numbers, not {}.", field.size(), numbers.size());
    }
    field = TRY(edit::tensorOf(numbers, ElementType::Int32, {std::ssize(numbers)})).toInts();
  } else {
    const edit::Number number = std::get<edit::Number>(value);
    if (std::is_integral_v<T> && (number < 0 || number > std::numeric_limits<int32_t>::max())) {
      return fail("{} is negative or too large.", edit::textOf(number));
    }
    field = static_cast<T>(number);
  }
  return {};
}

}  // namespace

std::vector<AttributeField> tfliteAttributeFields(const Op& op) {
  std::vector<AttributeField> fields;
  std::ignore = withEachOption(op, [&](const std::string& name, const auto& value) {
    fields.push_back(optionField(name, value));
    return Result<void>();
  });
  return fields;
}

Result<Op> withTfliteOption(const Op& op, const std::string& name, const edit::Setting& value) {
  return withEachOption(op, [&](const std::string& option, auto& field) {
    return option == name ? setOptionField(name, field, value) : Result<void>();
  });
}

std::vector<OperandField> tfliteOperandFields(const Op& op) {
  const auto indices = [](const char* name) {
    return OperandField{.name = name, .element = ElementType::Int32, .isList = true};
  };
  if (op.as<tfl::Binary>()) return {{.name = "y"}};
  if (op.as<tfl::Concatenation>()) return {{.name = "inputs", .repeats = true}};
  if (op.as<tfl::Reduce>()) return {indices("axes")};
  if (op.as<tfl::Reshape>()) return {indices("shape")};
  if (op.as<tfl::Transpose>()) return {indices("perm")};
  if (op.as<tfl::Resize>()) return {indices("size")};
  if (op.as<tfl::Gather>()) return {indices("indices")};
  if (op.as<tfl::Slice>()) return {indices("begin"), indices("size")};
  if (op.as<tfl::ArgExtreme>()) return {indices("axis")};
  if (op.as<tfl::Pad>())
    return {{.name = "paddings", .element = ElementType::Int32, .isPairs = true}};
  return {};
}

const std::map<std::string, Op>& insertableTfliteOperators() {
  static const std::map<std::string, Op> operators = [] {
    std::vector<Op> ops{tfl::ArgExtreme{Builtin::ARG_MAX, ElementType::Int32},
                        tfl::ArgExtreme{Builtin::ARG_MIN, ElementType::Int32},
                        tfl::Concatenation{},
                        tfl::Gather{},
                        tfl::Gelu{},
                        tfl::LeakyRelu{0.01F},
                        tfl::Pad{},
                        tfl::Pool2D{Builtin::AVERAGE_POOL_2D},
                        tfl::Pool2D{Builtin::MAX_POOL_2D},
                        tfl::Reshape{},
                        tfl::Resize{Builtin::RESIZE_BILINEAR},
                        tfl::Resize{Builtin::RESIZE_NEAREST_NEIGHBOR},
                        tfl::Slice{},
                        tfl::Softmax{},
                        tfl::Squeeze{},
                        tfl::Transpose{}};
    for (const auto& [builtin, meaning] : tfl::unaryMeanings())
      ops.emplace_back(tfl::Unary{builtin});
    for (const auto& [builtin, meaning] : tfl::binaryMeanings())
      ops.emplace_back(tfl::Binary{builtin});
    for (const auto& [builtin, meaning] : tfl::onnxReductions())
      ops.emplace_back(tfl::Reduce{builtin});
    std::map<std::string, Op> byType;
    for (const Op& op : ops) byType.emplace(op.typeName(), op);
    return byType;
  }();
  return operators;
}

}  // namespace lowerdeck
