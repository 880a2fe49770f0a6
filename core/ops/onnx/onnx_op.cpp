#include "core/ops/onnx/onnx_op.h"

#include <algorithm>

namespace lowerdeck {

int64_t OnnxOp::getInt(std::string_view attribute, int64_t fallback) const {
  const auto* found = find<int64_t>(attribute);
  return found ? *found : fallback;
}

float OnnxOp::getFloat(std::string_view attribute, float fallback) const {
  const auto* found = find<float>(attribute);
  return found ? *found : fallback;
}

std::string OnnxOp::getString(std::string_view attribute, const std::string& fallback) const {
  const auto* found = find<std::string>(attribute);
  return found ? *found : fallback;
}

Ints OnnxOp::getInts(std::string_view attribute, const Ints& fallback) const {
  const auto* found = find<Ints>(attribute);
  return found ? *found : fallback;
}

void OnnxOp::set(Attribute attribute) {
  const auto old = std::ranges::find(attributes, attribute.name, &Attribute::name);
  if (old == attributes.end()) {
    attributes.push_back(std::move(attribute));
  } else {
    *old = std::move(attribute);
  }
}

void OnnxOp::erase(std::string_view attribute) {
  std::erase_if(attributes, [&](const Attribute& other) { return other.name == attribute; });
}

std::string OnnxOp::name() const { return "onnx." + (domain.empty() ? "" : domain + ".") + type; }

const OnnxOp* matchOnnx(const Node& node) {
  const auto* op = node.as<OnnxOp>();
  return op && op->domain.empty() && !isOutdated(*op) ? op : nullptr;
}

const OnnxOp* matchOnnx(const Node* node, std::string_view type) {
  const OnnxOp* op = node ? node->as<OnnxOp>() : nullptr;
  return op && op->type == type ? matchOnnx(*node) : nullptr;
}

bool isElementwise(const OnnxOp& op) {
  constexpr std::string_view kTypes =
      " Abs Acos Acosh Add And Asin Asinh Atan Atanh Cast Ceil Celu Clip Cos Cosh Div Elu Equal "
      "Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish IsInf IsNaN LeakyRelu Less "
      "LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or Pow PRelu Reciprocal Relu Round Selu "
      "Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu "
      "Where Xor ";
  return kTypes.find(" " + op.type + " ") != std::string_view::npos;
}

ValueId addOnnx(Builder& builder, std::string type, const ValueIds& inputs,
                std::vector<Attribute> attributes) {
  return builder.add(OnnxOp{std::move(type), std::move(attributes)}, inputs);
}

ValueId addTranspose(Builder& builder, ValueId input, const Permutation& permutation) {
  if (isIdentity(permutation)) return input;
  if (builder.value(input).constant) return builder.transposedConstant(input, permutation);
  return builder.addMover(OnnxOp{"Transpose", {{"perm", permutation}}}, {input});
}

ValueId addReshape(Builder& builder, ValueId input, const Shape& shape) {
  if (builder.type(input).hasStaticShape() && builder.shape(input) == shape) return input;
  if (builder.value(input).constant && isStatic(shape)) {
    return builder.reshapedConstant(input, shape);
  }
  OnnxOp reshape{"Reshape"};
  if (std::ranges::count(shape, 0) > 0) reshape.set({"allowzero", 1});
  return builder.addMover(reshape, {input, builder.int64s(shape, "shape")});
}

ValueId addCast(Builder& builder, ValueId input, ElementType to) {
  const Value& value = builder.value(input);
  if (value.type.realElement() == to) return input;
  if (!value.constant || value.type.quant || !isNumeric(value.type.element) || !isNumeric(to)) {
    return addOnnx(builder, "Cast", {input}, {{"to", static_cast<int64_t>(to)}});
  }
  const ValueId converted = builder.constant(value.constant.castTo(to));
  builder.setName(converted, value.name);
  return converted;
}

}  // namespace lowerdeck
