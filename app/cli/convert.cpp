#include "app/cli/command.h"
#include "app/cli/limits.h"
#include "app/commands/exporting.h"
#include "core/base/text.h"
#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/project/repair/floor.h"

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

// As addExport(). It quantizes only if the step comes that late.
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

Result<ExitStatus> runConvert(const Arguments& arguments, Outputs& outputs, Console& console) {
  Job job = TRY(openJob(arguments, outputs));
  const ExportRequest request{arguments.output, arguments.bundle, arguments.gates.minSqnrDb};
  TRY(claimExport(job.recipe, arguments.recipe, request, outputs));
  const std::string summary =
      TRY(arguments.step ? addStep(arguments, job, outputs, console)
                         : addExport(job, request, outputs, console.noteSink(), console.task()));
  TRY(commitWithRecipe(outputs, job.recipe, arguments.recipe));
  TRY(console.print(summary));
  return ExitStatus::Done;
}

}  // namespace

const Command kConvertCommand{"convert", "Writes a model as .tflite, .mnn or .onnx", declareConvert,
                              runConvert};

}  // namespace lowerdeck::cli
