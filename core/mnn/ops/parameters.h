#pragma once

#include "core/mnn/ops/operator.h"
#include "core/ops/attributes/fields.h"

// The fields of an operator's table, by the schema's names.
namespace lowerdeck::mnn {

std::vector<AttributeField> attributeFieldsOf(const Operator& op);
std::vector<Property> propertiesOf(const Operator& op);

// The value is of the field's kind. A list keeps its length.
Result<Op> withAttribute(Operator op, const std::string& name, const edit::Setting& value);

}  // namespace lowerdeck::mnn
