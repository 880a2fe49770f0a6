#include "core/project/model_file.h"

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/onnx/onnx_reader.h"
#include "core/rules/passes.h"
#include "core/rules/tidy/rules.h"
#include "core/samples/extension.h"

namespace lowerdeck {
namespace {

// An .mnn states no shapes, and computes many as it runs. A trial import works them out.
Result<Graph> withShapes(const Graph& graph, const Backend& backend) {
  const auto isFixed = [](const Value* value) { return value->type.hasStaticShape(); };
  if (std::ranges::all_of(graph.values(), isFixed)) return graph;
  Timeline trial(graph);
  const Task task;
  TRY(Rewriter(trial, kImportPass.info, task).run(importingRules(backend)));
  GraphParts parts{.inputs = graph.inputs(),
                   .outputs = graph.outputs(),
                   .ids = graph.ids(),
                   .info = graph.info()};
  for (const Node* node : graph.nodes()) parts.nodes.push_back(*node);
  for (const Value* value : graph.values()) {
    TensorType& type = parts.values.emplace_back(*value).type;
    const TensorType& found = trial.findValue(value->id)->type;
    if (found.ranked && !type.hasStaticShape())
      std::tie(type.shape, type.ranked) = std::pair(found.shape, true);
  }
  return Graph(std::move(parts));
}

}  // namespace

Result<ModelFormat> formatOf(const std::filesystem::path& path) {
  if (extensionOf(path) == ".onnx") return ModelFormat::Onnx;
  std::vector<std::string> known{".onnx"};
  for (const Backend* backend : allBackends()) {
    if (extensionOf(path) == known.emplace_back(backend->extension())) return backend->format();
  }
  return fail("{}: a model's name ends in {}.", path.string(), listText(known, " or "));
}

Result<Graph> openModel(const std::filesystem::path& path) {
  const ModelFormat format = TRY(formatOf(path));
  if (format == ModelFormat::Onnx) return readOnnx(path);
  const Backend& backend = backendOf(format);
  const Graph graph = TRY(backend.read(path));
  return backend.filesAreLowered() ? graph : withShapes(graph, backend);
}

}  // namespace lowerdeck
