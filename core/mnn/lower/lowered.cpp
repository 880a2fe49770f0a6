#include "core/mnn/lower/lowered.h"

#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/layer_norm.h"

namespace lowerdeck::mnn {

OpDescription Lowered::describe(const Operands& operands) const {
  OpDescription description = meaning.describe(operands);
  std::string function = meaning.typeName();
  std::ranges::transform(function, function.begin(),
                         [](unsigned char c) { return c == '_' ? ' ' : std::tolower(c); });
  const bool hasFunctions = Operator{type}.isOneOf(
      {OpType::BinaryOp, OpType::UnaryOp, OpType::Reduction, OpType::Pooling});
  description.title = titleWith(
      hasFunctions ? fmt::format("{} · {}", traits.type, function.substr(0, function.find(" pool")))
                   : traits.type,
      traits.activation);
  return description;
}

Op loweredAs(OpType type, const Op& meaning) {
  OpTraits traits = meaning.traits();
  if (traits.kind == OpKind::Quantize || traits.kind == OpKind::Dequantize)
    return Conversion{traits.kind == OpKind::Quantize};
  if (traits.kind == OpKind::DepthwiseConv) type = OpType::ConvolutionDepthwise;
  if (traits.kind == OpKind::None)
    traits.kind = meaning.as<nn::LayerNorm>() ? OpKind::LayerNorm : OpKind::Other;
  if (const auto* transposed = meaning.as<nn::ConvTranspose>()) {
    traits = {.kind = OpKind::TransposedConv,
              .filters = FilterLayout{},
              .activation = transposed->activation};
  }
  // The runtime prescribes no scales, and hands them on through a ReLU.
  if (traits.scaleRule == ScaleRule::Fixed) traits.scaleRule = ScaleRule::Own;
  if (traits.kind == OpKind::Relu) traits.scaleRule = ScaleRule::Follows;
  traits.backend = kPrefix;
  traits.type = EnumNameOpType(type);
  return Lowered{type, meaning, traits};
}

}  // namespace lowerdeck::mnn
