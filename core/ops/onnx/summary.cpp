#include "core/ops/onnx/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "core/base/text.h"
#include "core/ops/nn/filters.h"

namespace lowerdeck {
namespace {

constexpr int64_t kLongestListed = 8;

const Value* operandAt(const Operands& operands, size_t index) {
  return index < operands.size() ? operands[index] : nullptr;
}

// Null unless that input is a constant.
const Constant* constantOperand(const Operands& operands, size_t index) {
  const Value* operand = operandAt(operands, index);
  return operand && operand->constant ? &operand->constant : nullptr;
}

bool isListed(const Constant& constant) {
  return constant.size() > 0 && constant.size() <= kLongestListed &&
         (constant.shape().size() <= 1 || constant.size() == 1) && isNumeric(constant.element());
}

std::string numbersOf(const Constant& constant) {
  const Tensor tensor = constant.load();
  return isFloat(tensor.element()) ? fmt::format("{:.4g}", fmt::join(tensor.toFloats(), ", "))
                                   : listText(tensor.toInts());
}

// A bare length would read as a value.
std::string extentOf(const Constant& constant) {
  return constant.shape().size() == 1 ? countText(constant.size(), "value")
                                      : shapeText(constant.shape());
}

std::string gistOf(const Constant& constant) {
  if (!isListed(constant)) return extentOf(constant);
  const bool isNumber = constant.size() == 1 && isFloat(constant.element());
  return isNumber ? numbersOf(constant) : constantText(constant);
}

// "scale 0.02353, zero -128", or for weights "16×3×3×3, 16 scales".
std::optional<std::string> conversionSummary(const Operands& operands) {
  const Constant* scales = constantOperand(operands, 1);
  if (!scales) return std::nullopt;
  const bool isSingle = scales->size() == 1 && isListed(*scales);
  const std::string text =
      isSingle ? "scale " + numbersOf(*scales) : countText(scales->size(), "scale");
  if (const Constant* data = constantOperand(operands, 0)) return extentOf(*data) + ", " + text;
  const Constant* zero = constantOperand(operands, 2);
  return isSingle && zero && isListed(*zero) ? text + ", zero " + numbersOf(*zero) : text;
}

// "2:10", "::2" or ":". Exporters write an open end as the largest number that they have.
std::string numpyRange(int64_t start, int64_t end, int64_t step) {
  constexpr int64_t kOpen = std::numeric_limits<int32_t>::max();
  const bool fromStart = step > 0 ? start == 0 : start == -1 || start >= kOpen;
  const bool toEnd = step > 0 ? end >= kOpen : end <= -kOpen;
  return (fromStart ? "" : std::to_string(start)) + ':' + (toEnd ? "" : std::to_string(end)) +
         (step == 1 ? "" : ':' + std::to_string(step));
}

// As in NumPy: "[:, :, 1::2]". Before opset 10 the bounds are attributes.
std::optional<std::string> sliceSummary(const OnnxOp& op, const Operands& operands) {
  if (!operandAt(operands, 0) || operands[0]->constant) return std::nullopt;
  std::vector<Ints> lists{op.getInts("starts"), op.getInts("ends"), op.getInts("axes"), {}};
  for (size_t i = 0; i < lists.size(); ++i) {
    if (!operandAt(operands, i + 1)) continue;
    const Constant* list = constantOperand(operands, i + 1);
    if (!list || !isListed(*list) || isFloat(list->element())) return std::nullopt;
    lists[i] = list->load().toInts();
  }
  const size_t count = lists[0].size();
  const auto isUneven = [&](const Ints& list) { return !list.empty() && list.size() != count; };
  if (lists[1].empty() || std::ranges::any_of(lists, isUneven)) return std::nullopt;

  std::vector<std::string> ranges;
  for (size_t i = 0; i < count; ++i) {
    int64_t axis = lists[2].empty() ? static_cast<int64_t>(i) : lists[2][i];
    if (axis < 0 && operands[0]->type.ranked) axis += operands[0]->type.rank();
    if (axis < 0 || axis >= kLongestListed) return std::nullopt;
    if (axis >= std::ssize(ranges)) ranges.resize(axis + 1, ":");
    ranges[axis] = numpyRange(lists[0][i], lists[1][i], lists[3].empty() ? 1 : lists[3][i]);
  }
  return "[" + listText(ranges) + "]";
}

// For the operators that have a notation of their own.
std::optional<std::string> specialSummary(const OnnxOp& op, const Operands& operands) {
  const Constant* first = constantOperand(operands, 0);
  const Constant* second = constantOperand(operands, 1);
  if (op.type == "QuantizeLinear" || op.type == "DequantizeLinear") {
    return conversionSummary(operands);
  }
  if (op.type == "Slice") return sliceSummary(op, operands);
  if (op.type == "ConvInteger" && second) return filtersSummary({operands[0], operands[1]});
  if ((op.type == "QLinearConv" || op.type == "QLinearMatMul") && constantOperand(operands, 3)) {
    return filtersSummary({operands[0], operands[3], operandAt(operands, 8)});
  }
  if (const Constant* high = constantOperand(operands, 2); op.type == "Clip" && second && high) {
    return gistOf(*second) + " … " + gistOf(*high);
  }
  if ((op.type == "Sub" || op.type == "Div") && first && !second) {
    return gistOf(*first) + (op.type == "Sub" ? " − x" : " ÷ x");
  }
  if (const auto* units = op.find<int64_t>("hidden_size")) {
    return countText(*units, "unit") + ", " + op.getString("direction", "forward");
  }
  if (const auto* kernel = op.find<Ints>("kernel_shape"); kernel && !kernel->empty()) {
    return shapeText(*kernel) + ", stride " + listText(op.getInts("strides", {1}), "×");
  }
  return std::nullopt;
}

// The inspector and the tooltip have them all.
bool isWorthRoom(const OnnxOp& op, const Property& property) {
  if (op.type == "Resize") return property.name == "mode";
  return !(property.name == "allowzero" && property.text == "0") &&
         !(property.name == "mode" && property.text == "constant");
}

}  // namespace

std::string constantText(const Constant& constant) {
  if (!isListed(constant) || constant.shape().size() > 1) return shapeText(constant.shape());
  return constant.shape().empty() ? numbersOf(constant) : "[" + numbersOf(constant) + "]";
}

std::string summaryOf(const OnnxOp& op, const Operands& operands, const OpDescription& described) {
  if (described.filterAxis) return filtersSummary(operands);
  if (const Value* scale = operandAt(operands, 1);
      described.category == OpCategory::Normalization && scale && scale->type.hasStaticShape()) {
    return countText(elementCount(scale->type.shape), "channel");
  }
  if (const std::optional<std::string> special = specialSummary(op, operands)) return *special;

  // Names such as "B" and "inputs" would say nothing.
  const bool namesInputs =
      described.category != OpCategory::Arithmetic && op.type != "Reshape" && op.type != "Concat";
  std::vector<std::string> parts;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Constant* constant = constantOperand(operands, i);
    if (!constant || constant->size() == 0) continue;
    const bool isNamed = namesInputs && i < described.inputNames.size();
    parts.push_back((isNamed ? described.inputNames[i] + " " : "") + gistOf(*constant));
  }
  for (const Property& property : described.properties) {
    if (!isWorthRoom(op, property)) continue;
    parts.push_back(op.type == "Constant" ? property.text : property.name + " " + property.text);
  }
  return listText(parts, "; ");
}

}  // namespace lowerdeck
