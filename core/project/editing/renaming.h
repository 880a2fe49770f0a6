#pragma once

#include "core/graph/graph.h"
#include "core/project/recipe.h"

// A recipe's entries find their nodes and tensors by name, so they must follow an edit of a name.
namespace lowerdeck {

// For the entries that take effect after all edits of the source, and go by the last names.
void followRenaming(Recipe& recipe, const Edit& added, const Graph& edited);

// If that edit renames something, every entry that goes by the new name gets the old one.
void takeBackRenaming(Recipe& recipe, size_t index);

}  // namespace lowerdeck
