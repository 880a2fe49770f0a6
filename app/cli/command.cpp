#include "app/cli/command.h"

#include "core/project/model_file.h"

namespace lowerdeck::cli {

void declareModel(CLI::App& command, Arguments& arguments) {
  command.add_option("MODEL", arguments.input, "An .onnx or .tflite file")
      ->required()
      ->type_name("");
}

void declareConversion(CLI::App& command, Arguments& arguments) {
  command
      .add_option("MODEL", arguments.input,
                  "An .onnx or .tflite file, or a recipe that options override")
      ->required()
      ->type_name("");
  addRecipeOptions(command, arguments.recipe);
}

void declareJson(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Prints JSON instead of text");
}

Result<Conversion> convertWithNotes(const Recipe& recipe, Console& console) {
  const Graph source = TRY(openModel(recipe.model));
  Conversion conversion = TRY(convert(source, recipe, console.task()));
  console.notes(conversion.notes);
  return conversion;
}

}  // namespace lowerdeck::cli
