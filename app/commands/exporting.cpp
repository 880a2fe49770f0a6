#include "app/commands/exporting.h"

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

namespace lowerdeck {

Result<void> claimExport(Recipe& recipe, const RecipeArguments& given, const ExportRequest& request,
                         Outputs& outputs) {
  Target& target = recipe.passes.target;
  if (!request.output.empty()) {
    const ModelFormat format = TRY(formatOf(request.output));
    TRY(outputs.claim(request.output, fileKindOf(format)));
    if (!given.has("target")) target = trimmedFor(recipe, format).passes.target;
    TRY(checkTargetWrites(target, format));
  }
  if (!request.bundle.empty()) TRY(checkTargetWrites(target, ModelFormat::Tflite));
  return {};
}

Result<std::string> addExport(const Job& job, const ExportRequest& request, Outputs& outputs,
                              const NoteSink& note, const Task& task, const Conversion* finished) {
  const ModelFormat format =
      request.bundle.empty() ? TRY(formatOf(request.output)) : ModelFormat::Tflite;
  const Recipe recipe = trimmedFor(job.recipe, format);
  const Conversion conversion = finished && finished->recipe == recipe
                                    ? *finished
                                    : TRY(convertForExport(job.source, recipe, task));
  note(conversion.notes);
  const Graph graph = TRY(exportedGraph(conversion, format));
  const std::optional<Fidelity> fidelity = TRY(measureQuickly(conversion, task));
  if (request.minSqnrDb && !fidelity) {
    return fail("--min-sqnr needs a measurement, and so --quantize and --calibration.");
  }
  TRY(checkFloor(conversion, fidelity, request.minSqnrDb.value_or(kUsualFloorDb)));

  std::string text;
  int64_t flashBytes = 0;
  if (!request.bundle.empty()) {
    const Bundle bundle = TRY(exportBundle(conversion, request.bundle, outputs, task));
    text +=
        fmt::format("Wrote into {}: {}.\n", request.bundle.string(), listText(bundle.fileNames));
    flashBytes = bundle.modelBytes;
  }
  if (!request.output.empty()) {
    const int64_t size = TRY(exportModel(conversion, request.output, outputs, task));
    const Timeline& timeline = conversion.timeline;
    text += fmt::format("Wrote {} ({}): {} became {} in {}.\n", request.output.string(),
                        bytesText(size), countText(timeline.source().nodeCount(), "node"),
                        timeline.result().nodeCount(), countText(timeline.stepCount(), "step"));
    if (request.bundle.empty()) flashBytes = size;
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

}  // namespace lowerdeck
