#include "core/project/export.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/formats/onnx/channel_first.h"
#include "core/formats/onnx/onnx_writer.h"
#include "core/formats/tflite/tflite_writer.h"
#include "core/ops/tfl/fully_connected.h"
#include "core/project/model_file.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

// An .onnx holds whatever could not be lowered, unless lowering was needed to quantize it.
Result<void> checkBlockers(const Conversion& conversion, ModelFormat format) {
  const bool needsLowering =
      format == ModelFormat::Tflite ||
      (conversion.recipe.quantize != Precision::Float && !conversion.isQuantized());
  std::vector<std::string> lines;
  for (const Obstacle& blocker : conversion.blockers) {
    if (blocker.invalid || needsLowering) lines.push_back(blocker.message);
  }
  if (lines.empty()) return {};
  return fail("{}: cannot be converted; {}:\n  {}", conversion.recipe.model.filename().string(),
              countText(std::ssize(lines), "blocker"), listText(lines, "\n  "));
}

Result<std::string> bytesOf(const Graph& graph, const Conversion& conversion, ModelFormat format) {
  const bool fromTflite = graph.info().format == ModelFormat::Tflite;
  if (format == ModelFormat::Tflite) {
    if (fromTflite && conversion.timeline.stepCount() == 0) return unchangedTflite(graph);
    return writeTflite(graph, {.mediaTek = conversion.recipe.passes.target == Target::Neuropilot});
  }
  // Any other state is written as it is, for those who stop after a pass to look at it.
  const bool isFinal = conversion.isQuantized() && conversion.recipe.quantize != Precision::Float;
  return writeOnnx(fromTflite || isFinal ? TRY(spellChannelFirst(graph)) : graph);
}

// A .tflite that was made for MediaTek's runtime opens and runs whatever the target, but only that
// target may write it.
Result<void> checkStandardOperators(const Conversion& conversion) {
  if (conversion.recipe.passes.target == Target::Neuropilot) return {};
  const Graph& graph = conversion.timeline.result();
  for (const Node* node : graph.nodes()) {
    const auto* dense = node->as<tfl::FullyConnected>();
    const auto isAsymmetric = [&](ValueId id) {
      const TensorType& type = graph.type(id);
      return type.quant && type.quant->perChannel() &&
             type.quant->zeroPoints != Ints(type.quant->scales.size());
    };
    const bool isLayer = graph.describe(*node).filterAxis.has_value();
    if ((dense && dense->mediaTek) ||
        (isLayer && std::ranges::any_of(node->reads(), isAsymmetric))) {
      return fail(
          "{}: '{}' has MediaTek's operator or weights with a zero point for each channel, which "
          "the standard runtimes lack. Convert with --target neuropilot, or export to .onnx.",
          conversion.recipe.model.filename().string(), node->name);
    }
  }
  return {};
}

}  // namespace

Recipe trimmedFor(Recipe recipe, ModelFormat format) {
  if (format == ModelFormat::Onnx && recipe.quantize == Precision::Float && recipe.until.empty()) {
    recipe.until = kFusePass.name;
  }
  return recipe;
}

Result<Graph> exportedGraph(const Conversion& conversion, ModelFormat format) {
  const Timeline& timeline = conversion.timeline;
  TRY(checkBlockers(conversion, format));
  if (format == ModelFormat::Tflite && !timeline.findPass(kLowerPass.name)) {
    return fail("A .tflite needs the lower pass, but --until stops after {}. Leave it out.",
                conversion.recipe.until);
  }
  if (const PassRecord* last = timeline.findPass(trimmedFor(conversion.recipe, format).until)) {
    return timeline.graphAt(last->end);
  }
  if (conversion.awaitsQuantization()) {
    return fail("The model is not quantized yet; that needs calibration samples.");
  }
  return timeline.result();
}

Result<std::string> exportBytes(const Conversion& conversion, ModelFormat format) {
  const Graph graph = TRY(exportedGraph(conversion, format));
  return bytesOf(graph, conversion, format)
      .context("{}", conversion.recipe.model.filename().string());
}

Result<int64_t> exportModel(const Conversion& conversion, const std::filesystem::path& path,
                            const Task& task) {
  const ModelFormat format = TRY(formatOf(path));
  if (format == ModelFormat::Tflite) TRY(checkStandardOperators(conversion));
  const std::string bytes = TRY(exportBytes(conversion, format));
  TRY(task.report("Writing"));
  TRY(writeFileAtomically(path, bytes));
  return std::ssize(bytes);
}

}  // namespace lowerdeck
