#pragma once

#include <optional>
#include <string>

#include "core/diff/change.h"
#include "core/graph/value.h"

namespace lowerdeck {

// The numbers of a short list; otherwise the type.
std::string constantSummaryOf(const Value& constant);

// Nothing if both hold the same elements in the same type. A difference is rounding if it is within
// float32's error, or within half a step where the two have different element types.
std::optional<Change> constantChange(const std::string& name, const Value& first,
                                     const Value& second);

// Of the element type, the scales and the zero points. The shapes play no part.
std::optional<Change> storageChange(const std::string& name, const TensorType& first,
                                    const TensorType& second);

}  // namespace lowerdeck
