#include "core/graph/patch_builder.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/rules/merge_convolutions/quantized/rules.h"

namespace lowerdeck {
namespace {

// Where an operator keeps its operands: each as codes, scale and zero point, one after another.
struct QLinearLayout {
  std::string floatType;
  std::vector<size_t> operands;
  size_t outputScale = 0;
  std::optional<size_t> bias;  // int32 codes whose scale is the product of the operands'.
  int64_t weightAxis = 0;      // Of operand 1, where it has a scale for each channel.
  int64_t dataAxis = 1;        // Of the others.
};

std::optional<QLinearLayout> qlinearLayoutOf(const OnnxOp& op, size_t inputCount) {
  if (op.domain.empty()) {
    if (op.type == "QLinearConv") return QLinearLayout{"Conv", {0, 3}, 6, 8};
    if (op.type == "QLinearMatMul") return QLinearLayout{"MatMul", {0, 3}, 6, {}, -1, -2};
    return std::nullopt;
  }
  // ONNX Runtime's own, which its quantizer writes.
  if (op.domain != "com.microsoft" || op.getInt("channels_last", 0) != 0) return std::nullopt;
  if (op.type == "QGemm")
    return QLinearLayout{"Gemm", {0, 3}, 7, 6, op.getInt("transB", 0) != 0 ? 0 : 1};
  if (!op.type.starts_with("QLinear")) return std::nullopt;
  const std::string type = op.type.substr(std::string_view("QLinear").size());
  if (type == "Add" || type == "Mul") return QLinearLayout{type, {0, 3}, 6};
  if (type == "Sigmoid" || type == "LeakyRelu" || type == "GlobalAveragePool" ||
      type == "AveragePool" || type == "Softmax") {
    return QLinearLayout{type, {0}, 3};
  }
  if (type != "Concat") return std::nullopt;
  QLinearLayout layout{type};
  for (size_t first = 2; first < inputCount; first += 3) layout.operands.push_back(first);
  return layout;
}

ValueIds withoutTrailingOmitted(ValueIds ids) {
  while (!ids.empty() && ids.back() == ValueId::None) ids.pop_back();
  return ids;
}

}  // namespace

// QLinearConv and its kin  =>  DequantizeLinear -> the float operator -> QuantizeLinear
// A sum that is rounded in float instead of in integers can land one step away.
Outcome expandQLinear(const Graph& graph, const Node& node) {
  const auto* op = node.as<OnnxOp>();
  const std::optional<QLinearLayout> layout =
      op ? qlinearLayoutOf(*op, node.inputs.size()) : std::nullopt;
  if (!layout || layout->operands.empty()) return noMatch();

  PatchBuilder patch(graph, node);
  ValueIds inputs;
  for (const size_t first : layout->operands) {
    const ValueIds triple{node.input(first), node.input(first + 1), node.input(first + 2)};
    inputs.push_back(
        addOnnx(patch, "DequantizeLinear", withoutTrailingOmitted(triple),
                {{"axis", inputs.size() == 1 ? layout->weightAxis : layout->dataAxis}}));
  }
  if (layout->bias && node.hasInput(*layout->bias)) {
    ValueId scale = addOnnx(patch, "Mul", {node.input(1), node.input(4)});
    if (const float alpha = op->getFloat("alpha", 1); alpha != 1) {
      scale = addOnnx(patch, "Mul", {scale, patch.scalar(alpha)});
    }
    inputs.push_back(
        addOnnx(patch, "DequantizeLinear", {node.input(*layout->bias), scale}, {{"axis", -1}}));
  }
  OnnxOp real{layout->floatType, op->attributes, op->getInt("opset", kModernOpset)};
  real.erase("channels_last");
  real.erase("opset");
  ValueId result = patch.rewrite(real, inputs);
  if (node.hasInput(layout->outputScale)) {
    const ValueIds triple{result, node.input(layout->outputScale),
                          node.input(layout->outputScale + 1)};
    const auto codes = static_cast<int64_t>(graph.type(node.input(layout->operands[0])).element);
    OnnxOp quantize{"QuantizeLinear"};
    if (triple[2] == ValueId::None) quantize.set({"output_dtype", codes});
    result = patch.add(quantize, withoutTrailingOmitted(triple));
  }
  patch.replace(node.output(), result);
  return patch.finish(Claim::Lossy, "The {} '{}' is now a {} between its given scales.", op->type,
                      node.name, layout->floatType);
}

}  // namespace lowerdeck
