#include "core/project/export.h"

#include "core/base/files.h"
#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/onnx/onnx_writer.h"
#include "core/project/editing/replay.h"
#include "core/project/model_file.h"
#include "core/project/read_back.h"
#include "core/raise/raise.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

// Nodes that share a cause share a line.
Result<void> refuseWith(const Conversion& conversion, const std::vector<Blocker>& blockers,
                        bool onlyInvalid) {
  constexpr size_t kMostNamed = 3;
  std::vector<Blocker> causes;
  std::map<std::string, std::vector<std::string>> subjects;
  for (const Blocker& blocker : blockers) {
    if (onlyInvalid && !blocker.invalid) continue;
    if (!subjects.contains(blocker.reason)) causes.push_back(blocker);
    subjects[blocker.reason].push_back(blocker.subject);
  }
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const Blocker& cause : causes) {
    const std::span all = subjects.at(cause.reason);
    const std::span named = all.first(std::min(all.size(), kMostNamed));
    const std::string more =
        all.size() > named.size() ? fmt::format(" and {} more", all.size() - named.size()) : "";
    lines.push_back(cause.subject.empty()
                        ? cause.reason
                        : fmt::format("'{}'{}: {}", listText(named, "', '"), more, cause.reason));
  }
  if (lines.empty()) return {};
  return fail("{}: cannot be converted; {}:\n  {}", conversion.recipe.model.filename().string(),
              countText(std::ssize(lines), "blocker"), listText(lines, "\n  "));
}

// An .onnx holds whatever could not be lowered, unless lowering was needed to quantize it.
Result<void> checkBlockers(const Conversion& conversion, ModelFormat format) {
  const bool needsLowering =
      format != ModelFormat::Onnx ||
      (conversion.recipe.quantize != Precision::Float && !conversion.isQuantized());
  return refuseWith(conversion, conversion.blockers, /*onlyInvalid=*/!needsLowering);
}

bool isFinalQuantized(const Conversion& conversion, int64_t step) {
  return conversion.isQuantized() && conversion.recipe.quantize != Precision::Float &&
         step == conversion.timeline.stepCount();
}

// Any state but these is written as it is, for those who stop after a pass to look at it.
Result<Timeline> stepsToFile(Timeline steps, ModelFormat format, bool isFinalQuantized,
                             const Task& task) {
  const Graph graph = steps.result();
  if (format == ModelFormat::Onnx &&
      (graph.info().format != ModelFormat::Onnx || isFinalQuantized)) {
    Rewriter rewriter(steps, kRaisePass, task);
    TRY(raise(rewriter));
  }
  if (format == ModelFormat::Onnx || backendOf(format).filesAreLowered() || steps.stepCount() == 0)
    return steps;
  if (steps.findPass(kFusePass.name)) {
    Rewriter rewriter(steps, kRaisePass, task);
    TRY(raise(rewriter, {.keepsMerged = true}));
  }
  Rewriter rewriter(steps, kFitFilePass, task);
  TRY(backendOf(format).fitFile(rewriter));
  return steps;
}

// The graph that goes into the file.
Result<Graph> writtenGraph(const Conversion& conversion, ModelFormat format, const Task& task) {
  return TRY(exportSteps(conversion, format, task)).result();
}

// Only an .onnx has a data file.
Result<ModelFiles> layOut(const Graph& graph, const Conversion& conversion, ModelFormat format,
                          const std::string& dataName) {
  if (format == ModelFormat::Onnx) return layOutOnnx(graph, dataName);
  const bool isAsRead = graph.info().format == format && conversion.timeline.stepCount() == 0;
  return ModelFiles{
      TRY(backendOf(format).layOut(graph, conversion.recipe.passes.target, isAsRead))};
}

Result<int64_t> writeVerified(const Graph& graph, const Conversion& conversion,
                              const std::filesystem::path& path, Outputs& outputs,
                              const Task& task) {
  const std::filesystem::path dataPath = path.string() + ".data";
  const ModelFiles files =
      TRY(layOut(graph, conversion, TRY(formatOf(path)), dataPath.filename().string())
              .context("{}", conversion.recipe.model.filename().string()));
  TRY(task.report("Writing"));
  outputs.protect(conversion.recipe, conversion.timeline.source());
  if (files.data.size() > 0) TRY(outputs.add(dataPath, FileKind::OnnxData, files.data));
  const std::filesystem::path staged =
      TRY(outputs.add(path, fileKindOf(TRY(formatOf(path))), files.model));
  TRY(outputs.staging().inTermsOfTargets(verifyWritten(graph, staged, task)));
  TRY(task.report("Writing"));
  return static_cast<int64_t>(files.model.size() + files.data.size());
}

}  // namespace

FileKind fileKindOf(ModelFormat format) {
  if (format == ModelFormat::Onnx) return FileKind::Onnx;
  return format == ModelFormat::Mnn ? FileKind::Mnn : FileKind::Tflite;
}

std::vector<std::string> movedAxesOf(const Graph& graph) {
  std::vector<std::string> sentences;
  for (const auto& [kind, ports] :
       {std::pair("Input", &graph.inputs()), std::pair("Output", &graph.outputs())}) {
    for (const Port& port : *ports) {
      if (isIdentity(port.permutation)) continue;
      const Shape& shape = graph.shape(port.value);
      sentences.push_back(fmt::format(
          "{} '{}' is now channel-last (NHWC), {}; in the source it is channel-first (NCHW), {}.",
          kind, port.name, shapeText(shape),
          shapeText(permuted(shape, inverseOf(port.permutation)))));
    }
  }
  return sentences;
}

Result<void> checkTargetWrites(Target target, ModelFormat format) {
  if (format == ModelFormat::Onnx || format == target->backend().format()) return {};
  return fail("{} is {}, whose files end in {} and not in {}.", optionText("target"), target->name,
              target->backend().extension(), extensionOf(format));
}

Recipe trimmedFor(Recipe recipe, ModelFormat format) {
  if (format == ModelFormat::Onnx && recipe.quantize == Precision::Float && recipe.until.empty()) {
    recipe.until = kFusePass.name;
    recipe.passes.expands = false;
  }
  Target& target = recipe.passes.target;
  if (format != ModelFormat::Onnx && format != recipe.deviceFormat() &&
      target == target->backend().targets().data()) {
    target = backendOf(format).targets().data();
  }
  return recipe;
}

Result<Graph> exportedGraph(const Conversion& conversion, ModelFormat format) {
  const Timeline& timeline = conversion.timeline;
  TRY(checkTargetWrites(conversion.recipe.passes.target, format));
  TRY(checkBlockers(conversion, format));
  if (format != ModelFormat::Onnx && !timeline.findPass(kLowerPass.name)) {
    return fail("A {} needs the lower pass, but {} stops after {}. Leave it out.",
                extensionOf(format), optionText("until"), conversion.recipe.until);
  }
  const Recipe own = trimmedFor(conversion.recipe, format);
  const PassRecord* last = timeline.findPass(own.until);
  if (last && last->info.name == kFusePass.name && keepsFreeBatch(conversion))
    return timeline.edited();
  const PassRecord* expanded = timeline.findPass(kExpandPass.name);
  if (!own.passes.expands && expanded && expanded->end > expanded->begin)
    return exportedGraph(TRY(convertFloat(timeline.source(), own, Task())), format);
  if (last && last->info.name != kQuantizePass.name) return timeline.graphAt(last->end);
  if (conversion.awaitsQuantization()) {
    return fail("The model is not quantized yet; that needs calibration samples.");
  }
  // An .onnx runs on none of the target's accelerators.
  if (const PassRecord* fitted = timeline.findPass(kAcceleratePass.name);
      format == ModelFormat::Onnx && fitted && fitted->end == timeline.stepCount()) {
    return timeline.graphAt(fitted->begin);
  }
  return timeline.result();
}

Result<Timeline> exportSteps(const Conversion& conversion, ModelFormat format, const Task& task) {
  const Graph graph = TRY(exportedGraph(conversion, format));
  const bool isResult = graph.ids().values == conversion.timeline.result().ids().values;
  return stepsToFile(isResult ? conversion.timeline : Timeline(graph), format,
                     isFinalQuantized(conversion, conversion.timeline.stepCount()), task)
      .context("{}", conversion.recipe.model.filename().string());
}

Result<std::string> exportBytes(const Conversion& conversion, ModelFormat format) {
  const Graph graph = TRY(writtenGraph(conversion, format, Task()));
  const ModelFiles files = TRY(layOut(graph, conversion, format, "data")
                                   .context("{}", conversion.recipe.model.filename().string()));
  if (files.data.size() > 0)
    return fail("The model is larger than the 2 GB that one ONNX file can hold.");
  return files.model.str();
}

Result<int64_t> exportModel(const Conversion& conversion, const std::filesystem::path& path,
                            Outputs& outputs, const Task& task) {
  const ModelFormat format = TRY(formatOf(path));
  const Graph graph = TRY(writtenGraph(conversion, format, task));
  if (format != ModelFormat::Onnx) {
    TRY(refuseWith(conversion, conversion.writeBlockers, /*onlyInvalid=*/false));
  }
  return writeVerified(graph, conversion, path, outputs, task);
}

Result<int64_t> exportStep(const Conversion& conversion, int64_t step,
                           const std::filesystem::path& path, Outputs& outputs, const Task& task) {
  const std::string model = conversion.recipe.model.filename().string();
  if (TRY(formatOf(path)) != ModelFormat::Onnx) {
    return fail("{}: a step is written as .onnx; only the last can have another format.",
                path.string());
  }
  if (step < 0 || step > conversion.timeline.stepCount()) {
    return fail("{}: there is no step {}; the conversion has {}.", model, step,
                countText(conversion.timeline.stepCount(), "step"));
  }
  TRY(refuseWith(conversion, conversion.blockers, /*onlyInvalid=*/true));
  const Graph graph = TRY(stepsToFile(Timeline(conversion.timeline.graphAt(step)),
                                      ModelFormat::Onnx, isFinalQuantized(conversion, step), task)
                              .context("{}", model))
                          .result();
  return writeVerified(graph, conversion, path, outputs, task);
}

}  // namespace lowerdeck
