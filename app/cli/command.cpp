#include "app/cli/command.h"

#include "core/project/model_file.h"
#include "core/project/recipe_options.h"

namespace lowerdeck::cli {
namespace {

// Whoever gives these expects a quantized model, and would get a float one.
Result<void> checkQuantizes(const Arguments& arguments, const Recipe& recipe) {
  if (recipe.quantize != Precision::Float || arguments.recipe.has("quantize")) return {};
  const bool converts = !arguments.output.empty() || !arguments.bundle.empty();
  const bool runsCalibration =
      recipe.samples.empty() && (!converts || recipe.bundleTests == BundleTests::Samples);
  for (const auto& [name, value] : arguments.recipe.settings) {
    const bool refines = name.starts_with("layer-") || name.starts_with("weight-") ||
                         name == "ranges" || name == "percentile" || name == "fix";
    if (!refines && (name != "calibration" || runsCalibration)) continue;
    return fail("--{} does nothing without --quantize. Add --quantize {}, say, or leave it out.",
                name, name.starts_with("weight-b") ? "dynamic" : "int8");
  }
  return {};
}

}  // namespace

void declareModel(CLI::App& command, Arguments& arguments) {
  command.add_option("MODEL", arguments.input, "An .onnx, .tflite or .mnn file")
      ->required()
      ->type_name("");
}

void declareConversion(CLI::App& command, Arguments& arguments) {
  command
      .add_option("MODEL", arguments.input,
                  "An .onnx, .tflite or .mnn file, or a recipe that options override")
      ->required()
      ->type_name("");
  addRecipeOptions(command, arguments.recipe);
}

void declareJson(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Prints JSON instead of text");
}

Result<Job> openJob(const Arguments& arguments, Outputs& outputs) {
  const Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  TRY(checkQuantizes(arguments, recipe));
  const Graph source = TRY(openModel(recipe.model));
  outputs.protect(recipe, source);
  if (!arguments.recipe.saveRecipe.empty())
    TRY(outputs.claim(arguments.recipe.saveRecipe, FileKind::Recipe));
  return Job{recipe, source};
}

Result<Conversion> convertWithNotes(const Job& job, Console& console) {
  Conversion conversion = TRY(convert(job.source, job.recipe, console.task()));
  console.notes(conversion.notes);
  return conversion;
}

}  // namespace lowerdeck::cli
