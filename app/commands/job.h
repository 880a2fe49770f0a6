#pragma once

#include <functional>
#include <span>
#include <string>

#include "app/options/recipe_arguments.h"

namespace lowerdeck {

// Takes what the user should know, as soon as it is known.
using NoteSink = std::function<void(std::span<const std::string>)>;

struct Job {
  Recipe recipe;
  Graph source;
};

// Opens the model. It fails on an option that would do nothing, as calibration data for a job that
// only `exports` a float model.
Result<Job> openJob(const std::filesystem::path& modelOrRecipe, const RecipeArguments& given,
                    bool exports);

}  // namespace lowerdeck
