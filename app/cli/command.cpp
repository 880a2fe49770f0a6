#include "app/cli/command.h"

namespace lowerdeck::cli {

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
  const bool exports = !arguments.output.empty() || !arguments.bundle.empty();
  Job job = TRY(lowerdeck::openJob(arguments.input, arguments.recipe, exports));
  outputs.protect(job.recipe, job.source);
  if (!arguments.recipe.saveRecipe.empty())
    TRY(outputs.claim(arguments.recipe.saveRecipe, FileKind::Recipe));
  return job;
}

Result<Conversion> convertWithNotes(const Job& job, Console& console) {
  Conversion conversion = TRY(convert(job.source, job.recipe, console.task()));
  console.notes(conversion.notes);
  return conversion;
}

}  // namespace lowerdeck::cli
