#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/project/export.h"
#include "core/project/footprint.h"
#include "core/project/model_file.h"

namespace lowerdeck::cli {
namespace {

void declareConvert(CLI::App& command, Arguments& arguments) {
  command.add_option("-o,--output", arguments.output, "The file to write")
      ->required()
      ->type_name("OUT.tflite|OUT.onnx")
      ->check([](const std::string& path) {
        const Result<ModelFormat> format = formatOf(path);
        return format ? std::string() : format.error().message;
      });
  declareConversion(command, arguments);
}

Result<ExitStatus> runConvert(const Arguments& arguments, Console& console) {
  const Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  const ModelFormat format = TRY(formatOf(arguments.output));
  const Conversion conversion = TRY(convertWithNotes(trimmedFor(recipe, format), console));
  TRY(console.task().report("Writing"));
  TRY(exportedGraph(conversion, format));  // Blockers stop it before any file is written.
  TRY(saveRecipeIfAsked(recipe, arguments.recipe));
  const int64_t size = TRY(exportModel(conversion, arguments.output));

  const Timeline& timeline = conversion.timeline;
  TRY(console.print(fmt::format("Wrote {} ({}): {} became {} in {}.\n", arguments.output.string(),
                                bytesText(size), countText(timeline.source().nodeCount(), "node"),
                                timeline.result().nodeCount(),
                                countText(timeline.stepCount(), "step"))));
  if (const auto arena = format == ModelFormat::Tflite ? arenaOf(conversion) : std::nullopt) {
    TRY(console.print(
        fmt::format("In TFLite Micro it takes {} of flash and an arena of about {}.\n",
                    bytesText(size), bytesText(arena->totalBytes()))));
  }
  return ExitStatus::Done;
}

}  // namespace

const Command kConvertCommand{"convert", "Writes a model as .tflite or .onnx", declareConvert,
                              runConvert};

}  // namespace lowerdeck::cli
