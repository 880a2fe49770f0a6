#include "app/cli/command.h"
#include "app/cli/limits.h"
#include "core/backend/placement.h"
#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/board/bundle.h"
#include "core/project/export.h"
#include "core/project/final_conversion.h"
#include "core/project/footprint.h"
#include "core/project/model_file.h"
#include "core/project/repair/floor.h"
#include "core/project/repair/summary.h"

namespace lowerdeck::cli {
namespace {

void declareConvert(CLI::App& command, Arguments& arguments) {
  CLI::Option* output = command.add_option("-o,--output", arguments.output, "The file to write")
                            ->type_name("OUT.tflite|OUT.mnn|OUT.onnx")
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
  declareLimit(
      command, "--min-sqnr", arguments.gates.minSqnrDb, "dB",
      fmt::format("Writes nothing and exits with 3 if a quantized output is worse. Default: {}",
                  kUsualFloorDb));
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

// These add the files, and give what is to be said once those are committed.

// It quantizes only if the step comes that late.
Result<std::string> addStep(const Arguments& arguments, const Job& job, Outputs& outputs,
                            Console& console) {
  const int64_t step = *arguments.step;
  Conversion conversion = TRY(convertFloat(job.source, job.recipe, console.task()));
  if (step > conversion.floatSteps)
    conversion = TRY(quantizeConversion(conversion, console.task()));
  console.notes(conversion.notes);
  const int64_t size = TRY(exportStep(conversion, step, arguments.output, outputs, console.task()));
  return fmt::format("Wrote {} ({}): {} after step {}.\n", arguments.output.string(),
                     bytesText(size),
                     countText(conversion.timeline.graphAt(step).nodeCount(), "node"), step);
}

Result<std::string> addResult(const Arguments& arguments, const Job& job, Outputs& outputs,
                              Console& console) {
  const ModelFormat format =
      arguments.bundle.empty() ? TRY(formatOf(arguments.output)) : ModelFormat::Tflite;
  const Conversion conversion =
      TRY(convertForExport(job.source, trimmedFor(job.recipe, format), console.task()));
  console.notes(conversion.notes);
  const Graph graph = TRY(exportedGraph(conversion, format));
  const std::optional<Fidelity> fidelity = TRY(measureQuickly(conversion, console.task()));
  if (arguments.gates.minSqnrDb && !fidelity) {
    return fail("--min-sqnr needs a measurement, and so --quantize and --calibration.");
  }
  TRY(checkFloor(conversion, fidelity, arguments.gates.minSqnrDb.value_or(kUsualFloorDb)));

  std::string text;
  int64_t flashBytes = 0;
  if (!arguments.bundle.empty()) {
    const Bundle bundle = TRY(exportBundle(conversion, arguments.bundle, outputs, console.task()));
    text +=
        fmt::format("Wrote into {}: {}.\n", arguments.bundle.string(), listText(bundle.fileNames));
    flashBytes = bundle.modelBytes;
  }
  if (!arguments.output.empty()) {
    const int64_t size = TRY(exportModel(conversion, arguments.output, outputs, console.task()));
    const Timeline& timeline = conversion.timeline;
    text += fmt::format("Wrote {} ({}): {} became {} in {}.\n", arguments.output.string(),
                        bytesText(size), countText(timeline.source().nodeCount(), "node"),
                        timeline.result().nodeCount(), countText(timeline.stepCount(), "step"));
    if (arguments.bundle.empty()) flashBytes = size;
  }
  text += qualityText(conversion, fidelity);
  // An .mnn and a quantized .onnx have the source's axis order again.
  if (format == ModelFormat::Tflite ||
      (format == ModelFormat::Onnx && job.recipe.quantize == Precision::Float)) {
    for (const std::string& sentence : movedAxesOf(graph)) text += printableText(sentence) + "\n";
  }
  if (const auto placement = placementOf(graph, job.recipe.passes.target);
      placement && format == ModelFormat::Tflite) {
    text += printableText(placement->summary()) + "\n";
  }
  if (const auto arena = format == ModelFormat::Tflite ? arenaOf(conversion) : std::nullopt) {
    text += fmt::format(
        "In TFLite Micro it takes {} of flash and an arena of about {}; reserve {} for CMSIS-NN "
        "and planning.\n",
        bytesText(flashBytes), bytesText(arena->totalBytes()),
        bytesText(backendOf(graph).arenaToReserve(graph)));
  }
  return text;
}

Result<ExitStatus> runConvert(const Arguments& arguments, Outputs& outputs, Console& console) {
  Job job = TRY(openJob(arguments, outputs));
  if (!arguments.output.empty()) {
    const ModelFormat format = TRY(formatOf(arguments.output));
    TRY(outputs.claim(arguments.output, fileKindOf(format)));
    Target& target = job.recipe.passes.target;
    if (!arguments.recipe.has("target")) target = trimmedFor(job.recipe, format).passes.target;
    TRY(checkTargetWrites(target, format));
  }
  if (!arguments.bundle.empty())
    TRY(checkTargetWrites(job.recipe.passes.target, ModelFormat::Tflite));
  const std::string summary =
      TRY((arguments.step ? addStep : addResult)(arguments, job, outputs, console));
  TRY(commitWithRecipe(outputs, job.recipe, arguments.recipe));
  TRY(console.print(summary));
  return ExitStatus::Done;
}

}  // namespace

const Command kConvertCommand{"convert", "Writes a model as .tflite, .mnn or .onnx", declareConvert,
                              runConvert};

}  // namespace lowerdeck::cli
