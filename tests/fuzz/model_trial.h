#pragma once

#include <filesystem>

#include "core/project/recipe.h"

namespace lowerdeck {

// Does what a user would do with the recipe's model: opens, describes, converts, writes and runs
// it. Any stage may refuse it; a crash, a hang or an exception is a find.
Result<void> tryModel(const Recipe& recipe);

}  // namespace lowerdeck
