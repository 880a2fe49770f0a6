#include "app/commands/job.h"

#include "core/project/model_file.h"

namespace lowerdeck {
namespace {

// Whoever gives these expects a quantized model, and would get a float one.
Result<void> checkQuantizes(const RecipeArguments& given, const Recipe& recipe, bool exports) {
  if (recipe.quantize != Precision::Float || given.has("quantize")) return {};
  const bool runsCalibration =
      recipe.samples.empty() && (!exports || recipe.bundleTests == BundleTests::Samples);
  for (const auto& [name, value] : given.settings) {
    const bool refines = name.starts_with("layer-") || name.starts_with("weight-") ||
                         name == "ranges" || name == "percentile" || name == "fix";
    if (!refines && (name != "calibration" || runsCalibration)) continue;
    return fail("--{} does nothing without --quantize. Add --quantize {}, say, or leave it out.",
                name, name.starts_with("weight-b") ? "dynamic" : "int8");
  }
  return {};
}

}  // namespace

Result<Job> openJob(const std::filesystem::path& modelOrRecipe, const RecipeArguments& given,
                    bool exports) {
  const Recipe recipe = TRY(resolveRecipe(modelOrRecipe, given));
  TRY(checkQuantizes(given, recipe, exports));
  return Job{recipe, TRY(openModel(recipe.model))};
}

}  // namespace lowerdeck
