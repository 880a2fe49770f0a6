#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/board/bundle.h"
#include "core/project/export.h"
#include "core/project/final_conversion.h"
#include "core/project/footprint.h"
#include "core/project/model_file.h"

namespace lowerdeck::cli {
namespace {

void declareConvert(CLI::App& command, Arguments& arguments) {
  CLI::Option* output = command.add_option("-o,--output", arguments.output, "The file to write")
                            ->type_name("OUT.tflite|OUT.onnx")
                            ->check([](const std::string& path) {
                              const Result<ModelFormat> format = formatOf(path);
                              return format ? std::string() : format.error().message;
                            });
  CLI::Option* bundle =
      command.add_option("--bundle", arguments.bundle, "Writes C files for TFLite Micro there")
          ->type_name("DIR");
  command
      .add_option("--step", arguments.step,
                  "Writes the model after this step, as .onnx; 0 is the source")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""))
      ->needs(output)
      ->excludes(bundle);
  declareConversion(command, arguments);
  command.callback([&arguments] {
    if (arguments.output.empty() && arguments.bundle.empty()) {
      throw CLI::RequiredError("--output or --bundle");
    }
    if (arguments.step && formatOf(arguments.output) != ModelFormat::Onnx) {
      throw CLI::ValidationError("--step", "a step is written as .onnx.");
    }
  });
}

// It quantizes only if the step comes that late.
Result<void> writeStep(const Arguments& arguments, const Recipe& recipe, int64_t step,
                       Console& console) {
  Conversion conversion = TRY(convertFloat(TRY(openModel(recipe.model)), recipe, console.task()));
  if (step > conversion.floatSteps)
    conversion = TRY(quantizeConversion(conversion, console.task()));
  console.notes(conversion.notes);
  const int64_t size = TRY(exportStep(conversion, step, arguments.output, console.task()));
  TRY(saveRecipeIfAsked(recipe, arguments.recipe));
  return console.print(
      fmt::format("Wrote {} ({}): {} after step {}.\n", arguments.output.string(), bytesText(size),
                  countText(conversion.timeline.graphAt(step).nodeCount(), "node"), step));
}

Result<int64_t> writeModel(const Conversion& conversion, const std::filesystem::path& path,
                           Console& console) {
  const int64_t size = TRY(exportModel(conversion, path, console.task()));
  const Timeline& timeline = conversion.timeline;
  TRY(console.print(fmt::format("Wrote {} ({}): {} became {} in {}.\n", path.string(),
                                bytesText(size), countText(timeline.source().nodeCount(), "node"),
                                timeline.result().nodeCount(),
                                countText(timeline.stepCount(), "step"))));
  return size;
}

Result<ExitStatus> runConvert(const Arguments& arguments, Console& console) {
  const Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  if (arguments.step) {
    TRY(writeStep(arguments, recipe, *arguments.step, console));
    return ExitStatus::Done;
  }
  const ModelFormat format =
      arguments.bundle.empty() ? TRY(formatOf(arguments.output)) : ModelFormat::Tflite;
  const Conversion conversion = TRY(
      convertForExport(TRY(openModel(recipe.model)), trimmedFor(recipe, format), console.task()));
  console.notes(conversion.notes);
  TRY(exportedGraph(conversion, format));  // Blockers stop it before any file is written.
  TRY(saveRecipeIfAsked(recipe, arguments.recipe));

  int64_t flashBytes = 0;
  if (!arguments.bundle.empty()) {
    const Bundle bundle = TRY(exportBundle(conversion, arguments.bundle, console.task()));
    TRY(console.print(fmt::format("Wrote into {}: {}.\n", arguments.bundle.string(),
                                  listText(bundle.fileNames))));
    flashBytes = bundle.modelBytes;
  }
  if (!arguments.output.empty()) {
    const int64_t size = TRY(writeModel(conversion, arguments.output, console));
    if (arguments.bundle.empty()) flashBytes = size;
  }
  if (const auto arena = format == ModelFormat::Tflite ? arenaOf(conversion) : std::nullopt) {
    TRY(console.print(
        fmt::format("In TFLite Micro it takes {} of flash and an arena of about {}.\n",
                    bytesText(flashBytes), bytesText(arena->totalBytes()))));
  }
  return ExitStatus::Done;
}

}  // namespace

const Command kConvertCommand{"convert", "Writes a model as .tflite or .onnx", declareConvert,
                              runConvert};

}  // namespace lowerdeck::cli
