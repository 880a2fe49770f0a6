#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/project/recipe.h"

namespace lowerdeck {

// The model and the options that say all that the recipe does, with absolute paths. Options that
// have their default are left out.
Result<std::vector<std::string>> argumentsFor(const Recipe& recipe);

// The options that add a fix to a recipe, for a POSIX shell.
std::string optionsFor(const Fix& fix);

// The line for a POSIX shell that writes `output` from the recipe, with no recipe file.
Result<std::string> commandFor(const Recipe& recipe, const std::filesystem::path& output);

}  // namespace lowerdeck
