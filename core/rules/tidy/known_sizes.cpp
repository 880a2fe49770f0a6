#include "core/rules/tidy/known_sizes.h"
#include <algorithm>
#include "core/graph/limits.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/parameters.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostElements = 4 * kMaxRank;
constexpr size_t kMostNodes = 256;

int64_t combined(const std::string& type, int64_t a, int64_t b) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  const auto isSmall = [](int64_t x) { return x >= -kLargest && x <= kLargest; };
  if (isSmall(a) && isSmall(b)) {
    if (type == "Div") return b == 0 ? KnownSizes::kUnknown : a / b;
    return type == "Add" ? a + b : type == "Sub" ? a - b : type == "Mul" ? a * b : a == b ? 1 : 0;
  }
  const auto isSize = [](int64_t x) {
    return x >= 0 || (!KnownSizes::isKnown(x) && x != KnownSizes::kUnknown);
  };
  if (type == "Equal")
    return (isSize(a) && b == -1) || (isSize(b) && a == -1) ? 0 : KnownSizes::kUnknown;
  if (type == "Mul" && (a == 1 || b == 1)) return a == 1 ? b : a;
  return type != "Sub" && isSize(a) && isSize(b) ? KnownSizes::kSomeSize : KnownSizes::kUnknown;
}

}  // namespace

std::string KnownSizes::nameOf(int64_t element) const {
  return element < kSomeSize && element != kUnknown ? names_.at(kSomeSize - 1 - element) : "";
}

std::optional<Tensor> KnownSizes::of(ValueId id) {
  if (id == ValueId::None) return std::nullopt;
  const TensorType& type = graph_.type(id);
  const bool isWhole = type.element == ElementType::Int64 || type.element == ElementType::Int32 ||
                       type.element == ElementType::Bool;
  if (!isWhole || type.quant || !type.hasStaticShape() || type.sizeOrZero() > kMostElements)
    return std::nullopt;
  if (const Constant constant = graph_.constant(id)) {
    // Exporters write the lowest numbers for "to the start".
    Ints numbers = constant.load().toInts();
    for (int64_t& number : numbers) number = std::max(number, kSomeSize + 1);
    return Tensor::of(type.shape, numbers);
  }
  if (found_.contains(id)) return found_.at(id);

  const Node* node = graph_.producer(id);
  const OnnxOp* op =
      node && nodes_.size() < kMostNodes && found_.size() < kMostNodes ? matchOnnx(*node) : nullptr;
  found_[id] = broadcastTo(Tensor::scalar(kUnknown), type.shape);
  const Result<Tensor> result = op ? evaluate(*node, *op, type.shape) : fail("It is not computed.");
  if (result && result->size() == type.sizeOrZero()) {
    nodes_.push_back(node);
    found_[id] = result->reshaped(type.shape);
  }
  return found_.at(id);
}

Tensor KnownSizes::sizesOf(const Node& node, const OnnxOp& op, int64_t count) {
  const TensorType& type = graph_.type(node.input(0));
  const int64_t start = op.getInt("start", 0);
  const int64_t first =
      std::clamp<int64_t>(start < 0 ? start + type.rank() : start, 0, type.rank());
  Ints sizes(count, kSomeSize);
  for (int64_t axis = first; axis < std::min(first + count, type.rank()); ++axis) {
    if (type.shape[axis] != kFreeDim) sizes[axis - first] = type.shape[axis];
    if (type.dimName(axis).empty() || kSomeSize - std::ssize(names_) - 1 == kUnknown) continue;
    names_.push_back(type.dimName(axis));
    sizes[axis - first] = kSomeSize - std::ssize(names_);
  }
  return Tensor::list(sizes);
}

Result<Tensor> KnownSizes::evaluate(const Node& node, const OnnxOp& op, const Shape& shape) {
  const std::string& type = op.type;
  const auto isOneOf = [&](std::initializer_list<const char*> types) {
    return std::ranges::count(types, type) > 0;
  };
  const auto input = [&](size_t index) -> Result<Tensor> {
    if (std::optional<Tensor> known = of(node.input(index))) return *known;
    return fail("It reads more than sizes.");
  };
  TRY(op.infer(graph_.operands(node), static_cast<int>(node.outputs.size())));

  if (type == "Shape") return sizesOf(node, op, elementCount(shape));
  const bool widens = type == "Cast" && graph_.type(node.output()).element == ElementType::Int64;
  if (widens || isOneOf({"Identity", "Reshape", "Squeeze", "Unsqueeze", "Flatten"}))
    return input(0);
  if (type == "Transpose") return transpose(TRY(input(0)), TRY(permutationOf(graph_, node)));
  if (type == "Slice") {
    const SliceRanges ranges = TRY(sliceRangesOf(graph_, node));
    return slice(TRY(input(0)), ranges.starts, ranges.steps, ranges.shape);
  }
  if (type == "Gather") return gather(TRY(input(0)), TRY(input(1)), TRY(axisOf(graph_, node, 0)));
  if (!isOneOf({"Concat", "Where", "Add", "Sub", "Mul", "Div", "Equal"}))
    return fail("It is no arithmetic on sizes.");

  std::vector<Tensor> operands(node.inputs.size());
  for (size_t i = 0; i < operands.size(); ++i) operands[i] = TRY(input(i));
  if (type == "Concat") return concat(operands, TRY(axisOf(graph_, node, 0)));
  Ints result = broadcastTo(operands[0], shape).toInts();
  const Ints second = broadcastTo(operands[1], shape).toInts();
  const Ints last = broadcastTo(operands.back(), shape).toInts();
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = type != "Where"       ? combined(type, result[i], second[i])
                : !isKnown(result[i]) ? kUnknown
                : result[i] != 0      ? second[i]
                                      : last[i];
  }
  return Tensor::list(result);
}

}  // namespace lowerdeck
