#include "core/board/bundle.h"

#include "core/backends/backends.h"
#include "core/base/files.h"
#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/board/bundle_sources.h"
#include "core/board/c_text.h"
#include "core/project/export.h"
#include "core/project/read_back.h"
#include "core/tflite/boards/arena_estimate.h"
#include "core/tflite/lower/blockers.h"
#include "core/tflite/ops/board_limits.h"

namespace lowerdeck {
namespace {

Result<void> checkMicroRunsIt(const Conversion& conversion) {
  const std::string model = conversion.recipe.model.filename().string();
  const Graph& graph = conversion.timeline.result();
  if (graph.inputs().empty() || graph.nodeCount() == 0) {
    return fail("{}: it has no inputs or no operators, so a device has nothing to run.", model);
  }
  if (std::ranges::any_of(graph.outputs(),
                          [](const Port& port) { return port.variable.has_value(); }))
    return fail("{}: it keeps its state in variables, which a bundle's tests cannot set up.",
                model);
  if (conversion.recipe.passes.target->hasNpu) {
    return fail(
        "{}: a bundle would run on the processor alone. For the NPU, export a .tflite and "
        "compile it with Vela; for the processor, convert with {}.",
        model, optionText("target", "micro"));
  }
  std::vector<std::string> lines;
  for (const Blocker& blocker : findBlockers(conversion.timeline, tfl::micro())) {
    // After the first sentence comes advice for those who chose that target.
    lines.push_back(fmt::format("'{}': {}", blocker.subject,
                                blocker.reason.substr(0, blocker.reason.find(". "))));
  }
  const bool mayHelp = !conversion.recipe.passes.target->microcontroller;
  for (const Node* node : mayHelp ? graph.executionOrder() : std::vector<const Node*>()) {
    for (const tfl::BoardFault& fault : tfl::boardFaultsOf(graph, *node)) {
      lines.push_back(fmt::format("'{}': {}", node->name, fault.text));
    }
  }
  if (lines.empty()) return {};
  return fail("{}: a bundle is for TFLite Micro, which cannot run this model.{}\n  {}", model,
              mayHelp ? fmt::format(" Convert with {}.", optionText("target", "micro")) : "",
              listText(lines, "\n  "));
}

std::string bundlePrefixOf(const std::filesystem::path& model) {
  const std::string name = cIdentifierOf(model.stem().string());
  if (name.empty()) return "model";
  return name.front() <= '9' ? "model_" + name : name;
}

Result<BundleContents> bundleContentsOf(const Conversion& conversion, const Graph& graph,
                                        std::string_view model, const Task& task) {
  BundleContents contents{bundlePrefixOf(conversion.recipe.model), graph, model,
                          estimateArena(graph), conversion.recipe.rounding};
  contents.inputs = TRY(testInputsOf(conversion, task));
  const Engine engine = TRY(deviceEngine(graph, {contents.rounding}));
  for (const TestInput& input : contents.inputs) {
    TRY(task.report("Running the tests"));
    contents.outputs.push_back(TRY(engine.run(input.tensors).context("{}", input.name)));
  }
  return contents;
}

}  // namespace

Result<Bundle> exportBundle(const Conversion& conversion, const std::filesystem::path& folder,
                            Outputs& outputs, const Task& task) {
  const Graph graph = TRY(exportedGraph(conversion, ModelFormat::Tflite));
  TRY(checkMicroRunsIt(conversion));
  const std::string model = TRY(exportBytes(conversion, ModelFormat::Tflite));
  const BundleContents contents = TRY(bundleContentsOf(conversion, graph, model, task));
  const std::vector<BundleSource> sources = TRY(bundleSourcesOf(contents));

  TRY(task.report("Writing"));
  outputs.protect(conversion.recipe, conversion.timeline.source());
  TRY(outputs.staging().makeFolder(folder));
  Bundle bundle{{contents.prefix + "_model.tflite"}, std::ssize(model)};
  const std::filesystem::path staged =
      TRY(outputs.add(folder / bundle.fileNames.front(), FileKind::Tflite, FileContents(model)));
  TRY(outputs.staging().inTermsOfTargets(verifyWritten(graph, staged, task)));
  for (const BundleSource& source : sources) {
    const std::filesystem::path target = folder / source.name;
    if (TRY(readFile(TRY(outputs.add(target, FileKind::CSource, FileContents(source.text))))) !=
        source.text) {
      return fail("{}: it did not read back right, so it was not kept.", target.string());
    }
    bundle.fileNames.push_back(source.name);
  }
  return bundle;
}

}  // namespace lowerdeck
