#include "core/mnn/ops/operator.h"

#include "core/mnn/ops/parameters.h"
#include "core/mnn/ops/spelling.h"
#include "core/ops/nn/filters.h"

namespace lowerdeck::mnn {
namespace {

const Meaning* meaningOf(OpType type) {
  static const Meanings kMeanings = [] {
    Meanings all = layerMeanings();
    all.merge(arithmeticMeanings());
    all.merge(movementMeanings());
    return all;
  }();
  return kMeanings.contains(type) ? &kMeanings.at(type) : nullptr;
}

constexpr std::string_view kUnknown = "Lowerdeck does not know it.";

// Whether its types may be open only because a shape is still to be worked out.
bool awaitsShapes(const Operands& operands) {
  return std::ranges::any_of(operands, [](const Value* operand) {
    return operand && !operand->constant &&
           (!operand->type.hasStaticShape() || operand->type.element == ElementType::Int32);
  });
}

}  // namespace

const schema::Convolution2DCommonT& Operator::common() const {
  static const schema::Convolution2DCommonT kDefaults;
  const auto& given = get<schema::Convolution2DT>().common;
  return given ? *given : kDefaults;
}

int64_t Operator::groups() const {
  using enum OpType;
  return std::max(1, isOneOf({ConvolutionDepthwise, DeconvolutionDepthwise, DepthwiseConvInt8})
                         ? common().outputCount
                         : common().group);
}

Format Operator::outputFormat(const Operands& operands) const {
  using enum OpType;
  if (type == ConvertTensor) return get<schema::TensorConvertInfoT>().dest;
  if (isOneOf({Shape, Rank, Size})) return shapeOrder == Format::NHWC ? Format::NHWC : Format::NCHW;
  if (type == ScatterNd) return format(1);
  size_t data = 0;
  for (size_t i = 1; i < operands.size() && isOneOf({BinaryOp, Select}); ++i) {
    const bool isLarger =
        operands[i]->type.rank() > operands[data]->type.rank() && operands[data]->type.ranked;
    if (!operands[i]->constant && (isLarger || operands[data]->constant)) data = i;
  }
  return format(data);
}

OpDescription Operator::describe(const Operands& operands) const {
  const Meaning* meaning = meaningOf(type);
  OpDescription description{.category = meaning ? meaning->category : OpCategory::Other,
                            .properties = propertiesOf(*this)};
  if (!meaning) description.properties.push_back({"not run", std::string(kUnknown)});
  description.properties.push_back({"format", EnumNameFormat(format())});
  if (isOneOf({OpType::BinaryOp, OpType::UnaryOp, OpType::Eltwise, OpType::Reduction}))
    description.summary = description.properties.front().text;
  if (type == OpType::ConvertTensor)
    description.summary = fmt::format("to {}", EnumNameFormat(outputFormat({})));
  if (isConvolution() && operands.size() > 1 && operands[1]->type.rank() == 4) {
    description.title = titleWith(EnumNameOpType(type), activationOf(*this));
    description.summary = filtersSummary(operands);
    description.inputNames = {"input", "weights", "bias"};
    description.filterAxis = isDeconvolution() ? 1 : 0;
  }
  return description;
}

Result<Types> Operator::infer(const Operands& operands, int outputCount) const {
  if (!meaningOf(type)) return Types(outputCount, TensorType::unranked(ElementType::Float32));
  GraphParts parts;
  ValueIds inputs;
  for (const Value* operand : operands) {
    if (!operand) return fail("One of its inputs is missing.");
    inputs.push_back(parts.values.emplace_back(*operand).id = parts.ids.newValue());
  }
  const Graph graph(std::move(parts));
  Builder builder(graph, "");
  const Result<ValueIds> results = spell(builder, inputs, outputCount);
  if (!results && !awaitsShapes(operands)) return Failure(results.error());
  if (!results) return Types(outputCount, TensorType::unranked(operands[0]->type.realElement()));
  Types types;
  for (const ValueId id : *results) {
    const TensorType& type = builder.type(id);
    types.push_back({type.realElement(), type.shape, {}, type.ranked});
  }
  return types;
}

Result<ValueIds> Operator::spell(Builder& builder, const ValueIds& inputs, int outputCount) const
    try {
  const Meaning* meaning = meaningOf(type);
  if (!meaning) return fail("{} can be inspected but not run. {}", traitsOf(*this).type, kUnknown);
  Spelling spelling{builder, *this, inputs, outputCount};
  for (ValueId& input : spelling.inputs) {
    if (builder.type(input).element == ElementType::Float16)
      input = addCast(builder, input, ElementType::Float32);
  }
  ValueIds results = meaning->spell(spelling);
  if (std::ssize(results) < outputCount)
    return fail("It has {} outputs; expected {}.", outputCount, results.size());
  results.resize(outputCount);
  return results;
} catch (const OperandError& error) {
  return fail("{}", error.what());
}

OpTraits traitsOf(const Operator& op) {
  OpTraits traits{.kind = OpKind::Other,
                  .backend = kPrefix,
                  .type = EnumNameOpType(op.type),
                  .code = static_cast<int32_t>(op.type)};
  if (traits.type.empty()) traits.type = fmt::format("Operator{}", traits.code);
  if (!meaningOf(op.type)) std::tie(traits.kind, traits.opaque) = std::pair(OpKind::None, kUnknown);
  return traits;
}

ElementType storedElementOf(ElementType element) {
  if (isFloat(element)) return ElementType::Float32;
  return element == ElementType::Int8 || element == ElementType::UInt8 || !isNumeric(element)
             ? element
             : ElementType::Int32;
}

ElementType elementOf(schema::DataType type) {
  using enum schema::DataType;
  if (type == DT_FLOAT || type == DT_DOUBLE || type == DT_HALF) return ElementType::Float32;
  if (type == DT_INT32 || type == DT_INT64 || type == DT_BOOL) return ElementType::Int32;
  if (type == DT_UINT8) return ElementType::UInt8;
  return type == DT_INT8 ? ElementType::Int8 : ElementType::Unknown;
}

schema::DataType dataTypeOf(ElementType stored) {
  using enum schema::DataType;
  for (const schema::DataType type : {DT_INT32, DT_UINT8, DT_INT8}) {
    if (elementOf(type) == stored) return type;
  }
  return stored == ElementType::Float16 ? DT_HALF : DT_FLOAT;
}

Result<Types> Conversion::infer(const Operands& operands, int) const {
  if (operands.size() != 1 || !operands[0]) return fail("It takes one input.");
  return Types{{ElementType::Float32, operands[0]->type.shape, {}, operands[0]->type.ranked}};
}

Result<ValueIds> Conversion::spell(Builder& builder, const ValueIds& inputs, int) const {
  return ValueIds{
      addOnnx(builder, "Cast", inputs, {{"to", static_cast<int64_t>(ElementType::Float32)}})};
}

OpTraits traitsOf(const Conversion& op) {
  return {.kind = op.toCodes ? OpKind::Quantize : OpKind::Dequantize,
          .scaleRule = ScaleRule::Own,
          .backend = kPrefix,
          .type = op.toCodes ? "FloatToInt8" : "Int8ToFloat"};
}

}  // namespace lowerdeck::mnn
