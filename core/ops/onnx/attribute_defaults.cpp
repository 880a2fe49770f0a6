#include "core/ops/onnx/attribute_defaults.h"

#include <onnx/defs/schema.h>

namespace lowerdeck {

bool isAtDefault(const OnnxOp& op, const Attribute& attribute) {
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(op.type, static_cast<int>(op.opset), op.domain);
  if (!schema || !schema->attributes().contains(attribute.name)) return false;
  // The specification gives the defaults of a sliding window only in words.
  if (const auto* list = std::get_if<Ints>(&attribute.value)) {
    const std::string& name = attribute.name;
    if (name == "pads" || name == "output_padding") return *list == Ints(list->size(), 0);
    if (name == "strides" || name == "dilations") return *list == Ints(list->size(), 1);
    return name == "kernel_shape" && op.type.find("Conv") != std::string::npos;
  }
  const onnx::AttributeProto& usual = schema->attributes().at(attribute.name).default_value;
  if (const auto* number = std::get_if<int64_t>(&attribute.value)) {
    return usual.has_i() && usual.i() == *number;
  }
  if (const auto* real = std::get_if<float>(&attribute.value)) {
    return usual.has_f() && usual.f() == *real;
  }
  const auto* text = std::get_if<std::string>(&attribute.value);
  return text && usual.has_s() && usual.s() == *text;
}

}  // namespace lowerdeck
