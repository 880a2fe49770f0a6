#pragma once

#include <map>
#include <string>

#include "app/options/recipe_arguments.h"

namespace lowerdeck::python {

using Paths = std::map<std::string, std::filesystem::path>;  // By their keys in a recipe.

struct Keyword {
  std::string name;
  std::string help;
  bool isPath = false;
};

// A recipe's keys, and beside them those of its preprocessing.
std::vector<Keyword> keywords();

// As if each keyword were given as its option. `json` is an object of all but the paths, which need
// not be UTF-8.
Result<RecipeArguments> argumentsOf(const std::string& json, const Paths& paths);

// The same recipe with other files.
Result<Recipe> withPaths(Recipe recipe, const Paths& paths);

}  // namespace lowerdeck::python
