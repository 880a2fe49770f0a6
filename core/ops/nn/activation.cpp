#include "core/ops/nn/activation.h"

#include <limits>

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

std::string nameOf(Activation activation) {
  switch (activation) {
    case Activation::Relu:
      return "Relu";
    case Activation::ReluN1To1:
      return "Relu1";
    case Activation::Relu6:
      return "Relu6";
    default:
      return "none";
  }
}

std::string titleWith(const std::string& title, Activation activation) {
  return activation == Activation::None ? title : title + " · " + nameOf(activation);
}

std::optional<Activation> activationFor(float low, float high) {
  if (low == 0 && high == std::numeric_limits<float>::infinity()) return Activation::Relu;
  if (low == 0 && high == 6) return Activation::Relu6;
  if (low == -1 && high == 1) return Activation::ReluN1To1;
  return std::nullopt;
}

ValueId spellActivation(Builder& builder, ValueId input, Activation activation) {
  if (activation == Activation::None) return input;
  if (activation == Activation::Relu) return addOnnx(builder, "Relu", {input});
  const bool isRelu6 = activation == Activation::Relu6;
  const ElementType element = builder.type(input).realElement();
  return addOnnx(
      builder, "Clip",
      {input, builder.scalar(isRelu6 ? 0 : -1, element), builder.scalar(isRelu6 ? 6 : 1, element)});
}

}  // namespace lowerdeck
