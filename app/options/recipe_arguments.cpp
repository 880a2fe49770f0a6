#include "app/options/recipe_arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/project/recipe_options.h"

namespace lowerdeck {
namespace {

constexpr int kMaxThreads = 1024;

void declare(CLI::App& command, RecipeArguments& arguments, const RecipeOption& option) {
  const auto record = [&arguments, &option](const std::string& value) {
    Recipe trial;
    if (const Result<void> set = option.set(trial, value); !set) {
      throw CLI::ValidationError(set.error().message);
    }
    arguments.settings.emplace_back(option.name, value);
  };
  if (option.kind == RecipeOption::Kind::Flag) {
    command.add_flag_function(
        fmt::format("--{0},!--no-{0}", option.name),
        [record](int64_t balance) { record(balance > 0 ? "true" : "false"); }, option.help);
    return;
  }
  command.add_option("--" + option.name, CLI::callback_t(), option.help)
      ->each(record)
      ->type_name(option.valueName)
      ->take_all();
}

}  // namespace

void addRecipeOptions(CLI::App& command, RecipeArguments& arguments) {
  for (const RecipeOption& option : recipeOptions()) declare(command, arguments, option);
  command.add_option("--save-recipe", arguments.saveRecipe, "Saves these options as a recipe")
      ->type_name("PATH");
  addOverwriteOption(command, arguments);
  addThreadsOption(command, arguments);
}

void addRecipeOption(CLI::App& command, RecipeArguments& arguments, std::string_view name) {
  CHECK(findOption(name));
  declare(command, arguments, *findOption(name));
}

void addPreprocessingOptions(CLI::App& command, RecipeArguments& arguments) {
  for (const RecipeOption& option : recipeOptions()) {
    if (option.section == Section::Preprocessing) declare(command, arguments, option);
  }
  for (const char* name : {"sample-rate", "hop", "state"})
    addRecipeOption(command, arguments, name);
}

void addThreadsOption(CLI::App& command, RecipeArguments& arguments) {
  command.add_option("--threads", arguments.threads, "Default: one for each core")
      ->check(CLI::Range(1, kMaxThreads).description(""))
      ->type_name("N")
      ->take_last();
}

void addOverwriteOption(CLI::App& command, RecipeArguments& arguments) {
  command.add_flag(
      "--overwrite", arguments.overwrite,
      "Lets an output replace an input, a write-protected file or one of another kind");
}

bool RecipeArguments::has(std::string_view option) const {
  return std::ranges::any_of(settings,
                             [&](const auto& setting) { return setting.first == option; });
}

Result<Recipe> resolveRecipe(const std::filesystem::path& modelOrRecipe,
                             const RecipeArguments& arguments) {
  Recipe recipe = TRY(recipeFor(modelOrRecipe));
  if (arguments.has("samples")) recipe.labels.clear();  // They belong to the recipe's own samples.
  for (const auto& [name, value] : arguments.settings) {
    TRY(setOption(recipe, name, value).context("--{}", name));
  }
  return recipe;
}

Result<void> commitWithRecipe(Outputs& outputs, const Recipe& recipe,
                              const RecipeArguments& arguments) {
  if (!arguments.saveRecipe.empty()) TRY(outputs.addRecipe(arguments.saveRecipe, recipe));
  return outputs.commit();
}

std::string withWayOut(const Error& error) {
  if (error.safeguard == Safeguard::Floor) {
    return error.message + " Nothing was written; --min-sqnr moves the floor.";
  }
  const bool overwrites = error.safeguard == Safeguard::Overwrite;
  return error.message + (overwrites ? " To replace it all the same, give --overwrite." : "");
}

}  // namespace lowerdeck
