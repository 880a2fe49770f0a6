#include "core/edit/operand_sizes.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {
namespace {

// kFreeDim where the operand or the axis is missing.
int64_t sizeAlong(const Operands& operands, size_t index, int64_t axis) {
  if (index >= operands.size() || !operands[index]) return kFreeDim;
  const Shape& shape = operands[index]->type.shape;
  return axis < std::ssize(shape) ? shape[axis] : kFreeDim;
}

bool areKnownToDiffer(int64_t a, int64_t b) { return a >= 0 && b >= 0 && a != b; }

Result<void> checkPerChannel(const Operands& operands, size_t first, int64_t channels) {
  for (size_t i = first; i < operands.size(); ++i) {
    if (!areKnownToDiffer(sizeAlong(operands, i, 0), channels)) continue;
    return fail("'{}' is {}, but there are {}.", operands[i]->name,
                shapeText(operands[i]->type.shape), countText(channels, "channel"));
  }
  return {};
}

Result<void> checkFilters(const OnnxOp& op, const Operands& operands, const TensorType& output) {
  const Shape& weights = operands[1]->type.shape;
  if (weights.size() < 3 || !isStatic(weights)) return {};
  const int64_t groups = op.getInt("group", 1);
  if (groups < 1 || weights[0] % groups != 0) {
    return fail("Its weights, {}, cannot be split into {} groups.", shapeText(weights), groups);
  }
  const int64_t taken = op.type == "Conv" ? weights[1] * groups : weights[0];
  if (areKnownToDiffer(sizeAlong(operands, 0, 1), taken)) {
    return fail("Its input has {}, but its weights, {}, take {}.",
                countText(sizeAlong(operands, 0, 1), "channel"), shapeText(weights), taken);
  }
  const Ints kernel(weights.begin() + 2, weights.end());
  if (op.getInts("kernel_shape", kernel) != kernel) {
    return fail("Its kernel_shape is {}, but its weights are {}.",
                shapeText(op.getInts("kernel_shape")), shapeText(weights));
  }
  return checkPerChannel(operands, 2, output.rank() > 1 ? output.shape[1] : kFreeDim);
}

Result<void> checkProduct(const OnnxOp& op, const Operands& operands, const TensorType& output) {
  const int64_t given = sizeAlong(operands, 0, op.getInt("transA", 0) != 0 ? 0 : 1);
  const int64_t taken = sizeAlong(operands, 1, op.getInt("transB", 0) != 0 ? 1 : 0);
  if (areKnownToDiffer(given, taken)) {
    return fail("Its input has {} features, but its weights take {}.", given, taken);
  }
  if (operands.size() > 2 && operands[2]) {
    TRY(broadcastShapes(output.shape, operands[2]->type.shape).context("Its bias does not fit"));
  }
  return {};
}

Result<void> checkWindowFits(const Operands& operands, const TensorType& output) {
  const TensorType& input = operands[0]->type;
  if (!input.hasStaticShape() || elementCount(input.shape) == 0 || !output.ranked ||
      std::ranges::all_of(output.shape, [](int64_t size) { return size > 0; })) {
    return {};
  }
  return fail("Its window does not fit into its input, {}.", shapeText(input.shape));
}

}  // namespace

Result<void> checkOperandSizes(const Node& node, const Operands& operands, const Types& outputs) {
  const auto* op = node.as<OnnxOp>();
  if (!op || !op->domain.empty() || operands.empty() || outputs.empty()) return {};
  const TensorType& output = outputs[0];
  if (op->type == "Conv" || op->type == "ConvTranspose") TRY(checkFilters(*op, operands, output));
  if (op->type == "Conv" || op->type == "MaxPool" || op->type == "AveragePool") {
    return checkWindowFits(operands, output);
  }
  if (op->type == "BatchNormalization" || op->type == "InstanceNormalization") {
    return checkPerChannel(operands, 1, sizeAlong(operands, 0, 1));
  }
  if (op->type == "Gemm") return checkProduct(*op, operands, output);
  if (op->type == "Reshape" && operands[0]->type.hasStaticShape() && output.hasStaticShape() &&
      elementCount(operands[0]->type.shape) != elementCount(output.shape)) {
    return fail("It cannot reshape {} to {}.", shapeText(operands[0]->type.shape),
                shapeText(output.shape));
  }
  return {};
}

}  // namespace lowerdeck
