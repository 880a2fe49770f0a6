#include <fmt/format.h>

#include <map>

#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/schema.h"
#include "core/ops/onnx/summary.h"

namespace lowerdeck {
namespace {

OpCategory categoryOf(const std::string& type) {
  using enum OpCategory;
  // Names, each with a space on both sides.
  static const std::map<OpCategory, std::string_view> kMembers{
      {Convolution, " Conv ConvTranspose QLinearConv ConvInteger DeformConv "},
      {Dense, " Gemm MatMul QLinearMatMul MatMulInteger Einsum LSTM GRU RNN Attention "},
      {Activation,
       " Relu Clip LeakyRelu PRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish Swish Tanh"
       " Softmax LogSoftmax Softplus Softsign Mish ThresholdedRelu "},
      {Arithmetic,
       " Add Sub Mul Div Pow Mod Sum Mean Max Min Neg Abs Sqrt Exp Log Erf Sin Cos Atan Floor Ceil"
       " Round Sign Reciprocal Equal Less Greater LessOrEqual GreaterOrEqual And Or Not Where "},
      {Movement,
       " Reshape Flatten Squeeze Unsqueeze Transpose Concat Split Slice Gather GatherND Pad Tile"
       " GatherElements ScatterND Expand Resize Upsample DepthToSpace SpaceToDepth Identity Shape"
       " Size Dropout "},
      {Conversion, " Cast CastLike QuantizeLinear DequantizeLinear DynamicQuantizeLinear "},
      {Constant, " Constant ConstantOfShape Range "},
  };
  if (type.ends_with("Normalization") || type == "LRN") return Normalization;
  if (type.ends_with("Pool") || type.starts_with("Reduce")) return Pool;
  for (const auto& [category, members] : kMembers) {
    if (members.find(" " + type + " ") != std::string_view::npos) return category;
  }
  return Other;
}

std::string attributeText(const OnnxOp& op, const Attribute& attribute) {
  if (op.type == "Cast" && attribute.name == "to") {
    return nameOf(static_cast<ElementType>(op.getInt("to", 0)));
  }
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, Constant>) {
          return constantText(value);
        } else if constexpr (std::is_same_v<T, ForeignAttribute>) {
          return bytesText(std::ssize(value.bytes));
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return fmt::format("{}", value);
        } else {
          constexpr size_t kLongestShown = 64;
          if (value.size() > kLongestShown) return countText(std::ssize(value), "value");
          return fmt::format("{}", fmt::join(value, ", "));
        }
      },
      attribute.value);
}

std::optional<int64_t> filterAxisOf(const OnnxOp& op, const Operands& operands) {
  if (operands.size() < 2 || !operands[1] || operands[1]->type.rank() < 2) return std::nullopt;
  if (op.type == "Conv") return 0;
  if (op.type == "ConvTranspose") return 1;
  if (op.type == "Gemm") return op.getInt("transB", 0) != 0 ? 0 : 1;
  if (op.type == "MatMul" && operands[1]->constant) return operands[1]->type.rank() - 1;
  return std::nullopt;
}

}  // namespace

OpDescription OnnxOp::describe(const Operands& operands) const {
  OpDescription description{.title = type,
                            .category = categoryOf(type),
                            .inputNames = schemaInputNames(*this),
                            .filterAxis = filterAxisOf(*this, operands)};
  for (const Attribute& attribute : attributes) {
    description.properties.push_back({attribute.name, attributeText(*this, attribute)});
  }
  description.summary = summaryOf(*this, operands, description);
  if (!domain.empty()) description.properties.push_back({"domain", domain});
  return description;
}

}  // namespace lowerdeck
