#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/project/recipe_options.h"

// What the readers of a recipe's parts, its schema and its command line share.
namespace lowerdeck {

inline constexpr int kRecipeVersion = 1;
inline constexpr const char* kVersionKey = "lowerdeck_recipe";
inline constexpr const char* kSchemaKey = "$schema";
inline constexpr const char* kPreprocessingKey = "preprocessing";
inline constexpr const char* kLayersKey = "layers";
inline constexpr const char* kEditsKey = "edits";
inline constexpr const char* kFixesKey = "fixes";

// Refuses a key that is given twice, where a JSON parser would let the last one win.
Result<RecipeJson> parseJson(const std::string& text);

// A word, a number or a list of numbers, as the command line spells it.
Result<std::string> spelledOut(const RecipeJson& value);

// The absolute path, or an empty one for an empty text.
Result<std::filesystem::path> readPath(const RecipeJson& value,
                                       const std::filesystem::path& folder);

// Suggests the key that was probably meant, and lists them all.
Failure unknownKey(const std::string& key, const std::vector<std::string>& known);

// With paths relative to the folder, or absolute if it is empty.
Result<RecipeJson> recipeJson(const Recipe& recipe, const std::filesystem::path& folder);

// It names the key that is only a slip away from the missing one, if the object has such a key.
Failure missingKey(const RecipeJson& object, const std::string& key);

}  // namespace lowerdeck
