#include "core/tflite/ops/weight_support.h"

#include <algorithm>

#include "core/tflite/ops/support.h"

namespace lowerdeck::tfl {

Result<void> checkWeightKind(Target target, const WeightForm& form) {
  const std::string_view runtime = target->title;
  if (form.data == ElementType::Float32 && form.weights != ElementType::Float32 &&
      !target->runsFloat) {
    return fail("{} does not run {} weights with float activations; only LiteRT does.", runtime,
                nameOf(form.weights));
  }
  if (target->hasNpu && form.weights == ElementType::Int4) {
    return fail("{} has no int4 weights, and its compiler crashes on them.", runtime);
  }
  if (!form.asymmetric) return {};
  if (!target->asymmetricWeights) {
    return fail("{} does not run asymmetric weights: it ignores or rejects their zero points.",
                runtime);
  }
  if (form.data != ElementType::Int8) return fail("Asymmetric weights need int8 activations.");
  return {};
}

Result<void> checkWeightKernel(Target target, Builtin builtin, const WeightForm& form) {
  const std::string_view runtime = target->title;
  const bool isInt4 = form.weights == ElementType::Int4;
  const bool isDynamic = form.data == ElementType::Float32 && isInteger(form.weights);
  if (isInt4 && builtin == Builtin::TRANSPOSE_CONV) {
    return fail("{} has no int4 TRANSPOSE_CONV.", runtime);
  }
  if (isInt4 && target->microcontroller && form.data != ElementType::Int8) {
    return fail("{}'s int4 weights need int8 activations.", runtime);
  }
  if (isInt4 && target->microcontroller && builtin == Builtin::DEPTHWISE_CONV_2D) {
    return fail("With Helium, CMSIS-NN's int4 DEPTHWISE_CONV_2D is wrong.");
  }
  if (isInt4 && target->microcontroller && builtin == Builtin::FULLY_CONNECTED && form.scales > 1) {
    return fail("{}'s int4 FULLY_CONNECTED takes only one scale.", runtime);
  }
  if (isDynamic && builtin == Builtin::DEPTHWISE_CONV_2D && form.scales != form.channels) {
    return fail("{}'s dynamic-range DEPTHWISE_CONV_2D needs a scale for each channel.", runtime);
  }
  return {};
}

Result<void> checkWeights(Target target, Builtin builtin, const Operands& inputs) {
  using enum Builtin;
  if (builtin == DEQUANTIZE && inputs[0]->type.element == ElementType::Float16) {
    return checkWeightKind(target, {ElementType::Float32, ElementType::Float16});
  }
  constexpr std::array kLayers{CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED, TRANSPOSE_CONV};
  if (std::ranges::count(kLayers, builtin) == 0) return {};
  const TensorType& weights = inputs[1]->type;
  if (!weights.quant || weights.element == ElementType::UInt8) return {};
  const WeightForm form{
      .data = inputs[dataInputOf(builtin)]->type.element,
      .weights = weights.element,
      .channels = builtin == DEPTHWISE_CONV_2D ? weights.shape.back() : weights.shape.front(),
      .scales = std::ssize(weights.quant->scales),
      .asymmetric = areAsymmetric(weights)};
  TRY(checkWeightKind(target, form));
  return checkWeightKernel(target, builtin, form);
}

}  // namespace lowerdeck::tfl
