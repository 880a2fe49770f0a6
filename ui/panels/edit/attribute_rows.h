#pragma once

#include <functional>

#include "core/edit/attributes/attributes.h"
#include "ui/panels/edit/edit_dialog.h"

namespace lowerdeck {

// Adds an editor for each attribute that the operator's schema has. The function that it returns
// gives those that were changed, with no node name.
std::function<Result<edit::SetAttributes>()> addAttributeRows(EditDialog& dialog, const Op& op);

}  // namespace lowerdeck
