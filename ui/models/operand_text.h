#pragma once

#include <QString>
#include <optional>

#include "core/graph/node.h"
#include "core/graph/op.h"

namespace lowerdeck {

// "1×96×32×32", with the element type in front unless it is float32. Empty if nothing is known.
QString briefTypeText(const TensorType& type);

// "1, -1", for a constant that is a number or a short list.
std::optional<QString> elementsText(const Value& value);

// "[1, -1]" for such a constant, and otherwise the brief type.
QString operandText(const Value& value);

// "weights", or "input 2" where the operator has no name for it.
QString inputNameOf(const OpDescription& description, size_t index);
// "output", or "output 1" where there are several.
QString outputNameOf(const Node& node, size_t index);

}  // namespace lowerdeck
