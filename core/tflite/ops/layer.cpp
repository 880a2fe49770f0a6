#include "core/tflite/ops/layer.h"

#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

OpDescription describeLayer(Builtin builtin, const Operands& operands, Activation activation,
                            int64_t filterAxis) {
  const size_t biasIndex = builtin == Builtin::TRANSPOSE_CONV ? 3 : 2;
  std::string summary = shapeText(operands[1]->type.shape);
  if (operands.size() > biasIndex && operands[biasIndex]) {
    summary += ", bias " + shapeText(operands[biasIndex]->type.shape);
  }
  return {.title = titleWith(nameOf(builtin), activation),
          .summary = summary,
          .category = operands[1]->type.rank() == 2 ? OpCategory::Dense : OpCategory::Convolution,
          .properties = {{"activation", nameOf(activation)}},
          .inputNames = {"input", "weights", "bias"},
          .filterAxis = filterAxis};
}

void describeSliding(OpDescription& description, Padding padding, const Window& window) {
  description.properties.push_back({"padding", nameOf(padding)});
  for (Property& property : window.properties()) {
    description.properties.push_back(std::move(property));
  }
}

Result<void> checkConvolution(const Operands& operands, int64_t rank, const Ints& strides,
                              const Ints& dilations) {
  TRY(checkOperands(operands, 2, 1));
  TRY(checkRank(*operands[0], rank));
  TRY(checkRank(*operands[1], rank));
  TRY(checkPositive("strides", strides));
  return checkPositive("dilations", dilations);
}

}  // namespace lowerdeck::tfl
