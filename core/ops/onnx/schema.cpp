#include "core/ops/onnx/schema.h"

#include <onnx/defs/schema.h>

#include <deque>

#include "core/base/text.h"
#include "core/ops/onnx/checked_inference.h"
#include "core/ops/onnx/proto.h"

namespace lowerdeck {
namespace {

const onnx::OpSchema* schemaOf(const OnnxOp& op) {
  // One node is asked about many times in a row, and the registry is three maps deep.
  thread_local std::tuple<std::string, int64_t, std::string> asked;
  thread_local const onnx::OpSchema* schema = nullptr;
  if (asked != std::tie(op.type, op.opset, op.domain)) {
    asked = {op.type, op.opset, op.domain};
    schema = onnx::OpSchemaRegistry::Schema(op.type, static_cast<int>(op.opset), op.domain);
  }
  return schema;
}

// libonnx types a few operators only by expanding them; these others have the same result type.
const onnx::OpSchema* inferringSchemaOf(const OnnxOp& op, const onnx::OpSchema& own) {
  if (own.has_type_and_shape_inference_function()) return &own;
  if (op.type == "GreaterOrEqual" || op.type == "LessOrEqual") return schemaOf(OnnxOp{"Greater"});
  if (op.type == "GroupNormalization" || op.type == "MeanVarianceNormalization") {
    return schemaOf(OnnxOp{"Relu"});
  }
  return nullptr;
}

// A sequence, say, or the result of an operator that we do not know.
bool isOpaque(const Value* value) { return value && value->type.element == ElementType::Unknown; }

// One node, as libonnx's inference functions ask about it.
class NodeContext final : public onnx::InferenceContext {
 public:
  NodeContext(const OnnxOp& op, const onnx::OpSchema& schema, const Operands& operands,
              int outputCount)
      : operands_(operands), inputs_(operands.size()), outputs_(outputCount) {
    for (const Attribute& attribute : op.attributes)
      writeProto(attribute, attributes_.emplace_back());
    // An inference function may assume another default than the specification's.
    for (const auto& [name, formal] : schema.attributes()) {
      if (formal.default_value.has_i()) attributes_.push_back(formal.default_value);
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i] || isOpaque(operands[i])) continue;
      TensorType type = operands[i]->type;
      type.element = type.realElement();
      writeProto(type, inputs_[i]);
    }
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    for (const onnx::AttributeProto& attribute : attributes_) {
      if (attribute.name() == name) return &attribute;
    }
    return nullptr;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return operands_.at(index) ? &inputs_[index] : nullptr;
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    constexpr int64_t kLargestParameter = 65536;  // Weights do not decide shapes.
    const Value* value = operands_.at(index);
    if (!value || !value->constant || value->type.quant ||
        value->constant.size() > kLargestParameter) {
      return nullptr;
    }
    writeProto(value->constant.load(), data_.emplace_back());
    return &data_.back();
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string&) override {
    return nullptr;
  }
  const onnx::SparseTensorProto* getInputSparseData(size_t) const override { return nullptr; }
  const onnx::TensorShapeProto* getSymbolicInput(size_t) const override { return nullptr; }

 private:
  const Operands& operands_;
  std::vector<onnx::AttributeProto> attributes_;
  std::vector<onnx::TypeProto> inputs_;
  std::vector<onnx::TypeProto> outputs_;
  mutable std::deque<onnx::TensorProto> data_;
};

Result<void> checkSignature(const OnnxOp& op, const onnx::OpSchema& schema,
                            const Operands& operands, int outputCount) {
  if (std::ssize(operands) > schema.max_input()) {
    return fail("{} has {} inputs; it takes at most {}.", op.type, operands.size(),
                schema.max_input());
  }
  for (size_t i = 0; i < std::max<size_t>(operands.size(), schema.min_input()); ++i) {
    const auto& formal = schema.inputs()[std::min(i, schema.inputs().size() - 1)];
    if ((i >= operands.size() || !operands[i]) && formal.GetOption() != onnx::OpSchema::Optional &&
        op.type != "Scan") {
      return fail("{} lacks its input '{}'.", op.type, formal.GetName());
    }
  }
  if (outputCount < schema.min_output() || outputCount > schema.max_output()) {
    return fail("{} cannot have {} outputs.", op.type, outputCount);
  }
  for (const Attribute& attribute : op.attributes) {
    const auto formal = schema.attributes().find(attribute.name);
    if (formal == schema.attributes().end() || std::holds_alternative<Constant>(attribute.value)) {
      continue;
    }
    onnx::AttributeProto proto;
    writeProto(attribute, proto);
    if (proto.type() != formal->second.type) {
      return fail("The attribute '{}' is {}; {} takes {}.", attribute.name,
                  onnx::AttributeProto::AttributeType_Name(proto.type()), op.type,
                  onnx::AttributeProto::AttributeType_Name(formal->second.type));
    }
  }
  return {};
}

// "[ShapeInferenceError] Incompatible dimensions" becomes "Incompatible dimensions."
std::string asSentence(std::string message) {
  if (message.starts_with('[')) message.erase(0, message.find("] ") + 2);
  return message.ends_with('.') ? message : message + ".";
}

}  // namespace

int64_t schemaVersionOf(const OnnxOp& op) {
  const onnx::OpSchema* schema = schemaOf(op);
  return schema ? schema->since_version() : 0;
}

Result<void> checkMeaningIsKnown(const OnnxOp& op) {
  if (op.domain.empty() && op.opset > kNewestKnownOpset) {
    return fail(
        "It is of opset {}, and Lowerdeck knows what operators mean only up to opset {}. Export "
        "the model for an older opset.",
        op.opset, kNewestKnownOpset);
  }
  const onnx::OpSchema* schema = schemaOf(op);
  if (!schema) return {};
  for (const Attribute& attribute : op.attributes) {
    // ONNX keeps names that start with two underscores for tools' own remarks.
    if (schema->attributes().contains(attribute.name) || attribute.name.starts_with("__")) continue;
    std::vector<std::string> names;
    for (const auto& [name, formal] : schema->attributes()) names.push_back(name);
    std::ranges::sort(names);
    return fail("The attribute '{}' is not known, so neither is what the node means. {} has {}.",
                attribute.name, op.type, names.empty() ? "none" : listText(names));
  }
  return {};
}

std::vector<std::string> schemaInputNames(const OnnxOp& op) {
  std::vector<std::string> names;
  if (const onnx::OpSchema* schema = schemaOf(op)) {
    for (const auto& input : schema->inputs()) names.push_back(input.GetName());
  }
  return names;
}

Result<Types> OnnxOp::infer(const Operands& operands, int outputCount) const {
  Types types(outputCount, TensorType::unranked());
  TRY(checkMeaningIsKnown(*this));
  const onnx::OpSchema* schema = schemaOf(*this);
  if (!schema) return types;
  TRY(checkSignature(*this, *schema, operands, outputCount));

  const auto isBody = [](const auto& formal) {
    return formal.second.type == onnx::AttributeProto::GRAPH;
  };
  const onnx::OpSchema* inferring = inferringSchemaOf(*this, *schema);
  if (!inferring || std::ranges::any_of(schema->attributes(), isBody)) return types;

  NodeContext context(*this, *schema, operands, outputCount);
  const bool isInferable = std::ranges::none_of(operands, isOpaque);
  try {
    if (isInferable) inferChecked(*inferring, context);
    schema->CheckInputOutputType(context);
  } catch (const std::exception& error) {
    return fail("{}", asSentence(error.what()));
  }
  if (!isInferable) return types;
  for (int i = 0; i < outputCount; ++i) {
    types[i] = typeFromProto(*context.getOutputType(i));
    if (types[i].hasStaticShape()) TRY(checkedElementCount(types[i].shape));
  }
  return types;
}

}  // namespace lowerdeck
