#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/tidy/rules.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

// Random ones must run every time, and Merge convolutions reads the scales of DequantizeLinear.
bool mayFold(const OnnxOp& op) {
  return !op.type.starts_with("Random") && op.type != "Bernoulli" && op.type != "Multinomial" &&
         op.type != "Dropout" && op.type != "DequantizeLinear" && op.type != "Constant";
}

std::optional<int64_t> integerArithmetic(const std::string& type, int64_t a, int64_t b) {
  int64_t result = 0;
  if (type == "Add" && !__builtin_add_overflow(a, b, &result)) return result;
  if (type == "Sub" && !__builtin_sub_overflow(a, b, &result)) return result;
  if (type == "Mul" && !__builtin_mul_overflow(a, b, &result)) return result;
  if (type == "Div" && b > 0) return a / b;
  return std::nullopt;
}

// Weights stay lazy, and shape arithmetic does not pay for a session of ONNX Runtime. Gives no
// constant for the other operators.
Result<Constant> foldDirectly(const Graph& graph, const Node& node, const OnnxOp& op) {
  const Constant first = graph.constant(node.input(0));
  const TensorType& type = graph.type(node.output());
  if (!first || !isNumeric(first.element()) || !isNumeric(type.element) || !type.hasStaticShape()) {
    return Constant();
  }
  if (op.type == "Identity" || op.type == "Reshape" || op.type == "Flatten" ||
      op.type == "Squeeze" || op.type == "Unsqueeze") {
    return first.reshaped(type.shape);
  }
  if (op.type == "Cast" && sizeOf(type.element) > 1) return first.castTo(type.element);
  if (op.type == "Transpose") return first.transposed(TRY(permutationOf(graph, node)));
  if (op.type == "Slice") {
    const SliceRanges ranges = TRY(sliceRangesOf(graph, node));
    return Constant::derived(type.element, ranges.shape, [first, ranges] {
      return slice(first.load(), ranges.starts, ranges.steps, ranges.shape);
    });
  }
  if (op.type == "Gather") {
    const int64_t axis = TRY(axisOf(graph, node, 0));
    return Constant(TRY(gather(first.load(), graph.constant(node.input(1)).load(), axis)));
  }
  if (op.type == "Concat") {
    std::vector<Tensor> parts;
    for (const ValueId input : node.inputs) parts.push_back(graph.constant(input).load());
    return Constant(concat(parts, TRY(axisOf(graph, node, 0))));
  }
  if ((type.element == ElementType::Int64 || type.element == ElementType::Int32) &&
      node.inputs.size() == 2 && integerArithmetic(op.type, 1, 1)) {
    Ints numbers = broadcastTo(first.load(), type.shape).toInts();
    const Ints others = broadcastTo(graph.constant(node.input(1)).load(), type.shape).toInts();
    for (size_t i = 0; i < numbers.size(); ++i) {
      const std::optional<int64_t> result = integerArithmetic(op.type, numbers[i], others[i]);
      if (!result) return Constant();
      numbers[i] = *result;
    }
    return Constant(cast(Tensor::of(type.shape, numbers), type.element));
  }
  return Constant();
}

Result<std::vector<Constant>> evaluate(const Graph& graph, const Node& node, const OnnxOp& op,
                                       const ValueIds& outputs) {
  if ((op.type == "Div" || op.type == "Mod") && isInteger(graph.type(node.input(1)).element) &&
      std::ranges::count(graph.constant(node.input(1)).load().toInts(), 0) > 0) {
    return fail("It divides an integer by zero.");
  }
  // An old Squeeze or Unsqueeze is decided by its output's shape, like the modern one.
  if (outputs.size() == 1 && (!isOutdated(op) || op.type.ends_with("queeze"))) {
    if (Constant result = TRY(foldDirectly(graph, node, op))) return std::vector{result};
  }
  const Engine engine = TRY(floatEngine(extractRegion(graph, {&node.id, 1}, outputs)));
  const std::vector<Tensor> tensors = TRY(engine.run({}));
  return std::vector<Constant>(tensors.begin(), tensors.end());
}

}  // namespace

// A node whose inputs are all constant  =>  constants
Outcome foldConstants(const Graph& graph, const Node& node) {
  constexpr int64_t kLargestGrowth = int64_t{256} << 20;
  const auto* op = node.as<OnnxOp>();
  const auto isRealConstant = [&](ValueId id) {
    return graph.constant(id) && !graph.type(id).quant;
  };
  if (!op || !op->domain.empty() || !mayFold(*op) || !node.bodies.empty() || node.inputs.empty() ||
      !std::ranges::all_of(node.reads(), isRealConstant)) {
    return noMatch();
  }
  TRY(op->infer(graph.operands(node), static_cast<int>(node.outputs.size())));

  ValueIds outputs = node.outputs;
  std::erase(outputs, ValueId::None);
  int64_t growth = 0;
  for (const ValueId input : node.reads()) growth -= graph.constant(input).byteSize();
  for (const ValueId output : outputs) {
    const TensorType& type = graph.type(output);
    if (type.element == ElementType::Unknown) return noMatch();  // A sequence, say.
    if (type.hasStaticShape()) growth += elementCount(type.shape) * sizeOf(type.element);
  }
  if (outputs.empty()) return noMatch();
  if (growth > kLargestGrowth) return decline("Folding it would add {}.", bytesText(growth));

  const std::vector<Constant> results = TRY(evaluate(graph, node, *op, outputs));
  PatchBuilder patch(graph, node);
  for (size_t i = 0; i < outputs.size(); ++i) patch.replace(outputs[i], patch.constant(results[i]));
  return patch.finish(Claim::Exact, "The {} '{}' reads only constants, so it is now one ({} {}).",
                      op->type, node.name, nameOf(results[0].element()),
                      shapeText(results[0].shape()));
}

}  // namespace lowerdeck
