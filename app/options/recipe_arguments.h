#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/project/outputs.h"
#include "core/project/recipe.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace lowerdeck {

// The OPTIONS that both programs take, as they were given.
struct RecipeArguments {
  std::vector<std::pair<std::string, std::string>> settings;  // Option names and values.
  std::filesystem::path saveRecipe;
  int threads = 0;
  bool overwrite = false;

  bool has(std::string_view option) const;
};

// Declares the options on a command; parsing fills `arguments`. A bad value is a parse error.
void addRecipeOptions(CLI::App& command, RecipeArguments& arguments);

// Declares only the named one, for a command that converts nothing.
void addRecipeOption(CLI::App& command, RecipeArguments& arguments, std::string_view name);
void addPreprocessingOptions(CLI::App& command, RecipeArguments& arguments);
void addThreadsOption(CLI::App& command, RecipeArguments& arguments);
void addOverwriteOption(CLI::App& command, RecipeArguments& arguments);

// The recipe of a model or a recipe file, with the settings on top.
Result<Recipe> resolveRecipe(const std::filesystem::path& modelOrRecipe,
                             const RecipeArguments& arguments);

// Ends a command's writing: adds the recipe if --save-recipe asks for it, and commits.
Result<void> commitWithRecipe(Outputs& outputs, const Recipe& recipe,
                              const RecipeArguments& arguments);

// The message, and the option that overrules it if there is one.
std::string withWayOut(const Error& error);

}  // namespace lowerdeck
