#pragma once

#include "core/edit/attributes/attributes.h"
#include "core/ops/onnx/onnx_op.h"

// The two halves of attributes.h. The setters are given only values of the field's kind.
namespace lowerdeck {

std::vector<AttributeField> onnxAttributeFields(const OnnxOp& op);
std::vector<OperandField> onnxOperandFields(const OnnxOp& op);
std::vector<std::string> insertableOnnxTypes(int64_t opset);
Attribute onnxAttribute(const AttributeField& field, const edit::Setting& value);

std::vector<AttributeField> tfliteAttributeFields(const Op& op);
std::vector<OperandField> tfliteOperandFields(const Op& op);
// By type.
const std::map<std::string, Op>& insertableTfliteOperators();
Result<Op> withTfliteOption(const Op& op, const std::string& name, const edit::Setting& value);

}  // namespace lowerdeck
