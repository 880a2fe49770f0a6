#include "core/diff/file_diff.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/diff/attribute_changes.h"
#include "core/project/conversion.h"
#include "core/project/model_file.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

std::vector<Property> headerFactsOf(const ModelInfo& info) {
  std::vector<Property> facts = info.metadata;
  facts.push_back({"producer", info.producer});
  for (const auto& [domain, version] : info.opsets) {
    facts.push_back({domain.empty() ? "opset" : "opset " + domain, std::to_string(version)});
  }
  return facts;
}

const Port* portLike(const Port& port, size_t position, const Graph& other) {
  const auto namesake = std::ranges::find(other.inputs(), port.name, &Port::name);
  if (namesake != other.inputs().end()) return &*namesake;
  return position < other.inputs().size() ? &other.inputs()[position] : nullptr;
}

// The options that give the lowered model the input sizes of the .tflite.
PassOptions optionsToResemble(const Graph& graph, const Graph& model, IoLayout layout) {
  PassOptions options{.ioLayout = layout};
  for (size_t i = 0; i < graph.inputs().size(); ++i) {
    const Port& port = graph.inputs()[i];
    const Port* other = portLike(port, i, model);
    if (!other) continue;
    const TensorType& type = graph.type(port.value);
    Shape shape = model.shape(other->value);
    if (shape.size() > 2 && model.info().format == ModelFormat::Tflite) {
      const Shape channelsFirst = permuted(shape, toChannelsFirst(std::ssize(shape)));
      const bool isMoved = layout == IoLayout::Nhwc && shape.size() == 4;
      if (!type.admits(shape) || (isMoved && type.admits(channelsFirst))) shape = channelsFirst;
    }
    if (!type.hasStaticShape() && isStatic(shape) && type.admits(shape))
      options.inputShapes[port.name] = shape;
  }
  return options;
}

Result<FileDiff> diffInLayout(FileDiff diff, const Graph& first, const Graph& second,
                              IoLayout layout, const Task& task) {
  // A .tflite comes out of this as it went in.
  const auto lower = [&](const Graph& graph, const Graph& other,
                         const std::filesystem::path& path) -> Result<Conversion> {
    const Recipe recipe{.model = path, .passes = optionsToResemble(graph, other, layout)};
    if (graph.info().format == recipe.deviceFormat()) return Conversion{recipe, Timeline(graph)};
    Conversion conversion = TRY(convertFloat(graph, recipe, task).context("{}", path.string()));
    diff.notes.push_back(fmt::format("{} is compared as Lowerdeck lowers it: its {} became {}.",
                                     path.filename().string(), countText(graph.nodeCount(), "node"),
                                     conversion.timeline.result().nodeCount()));
    if (!conversion.blockers.empty())
      diff.notes.push_back("Part of it stays ONNX. " + conversion.blockers.front().message());
    return conversion;
  };
  const Timeline one = TRY(lower(first, second, diff.firstPath)).timeline;
  const Timeline two = TRY(lower(second, first, diff.secondPath)).timeline;
  diff.graphs = TRY(diffGraphs(one.result(), two.result(), task));
  for (DiffEntry& entry : diff.graphs.entries) {
    for (const auto& [side, steps] : {std::pair(&entry.first, &one), {&entry.second, &two}}) {
      if (*side && (*side)->node != NodeId::None && !steps->passes().empty())
        (*side)->sources = sourceNamesOf(*steps, steps->result().node((*side)->node));
    }
  }
  return diff;
}

// Shapes do not tell which axis order the .tflite has at its ends: 1×8×8×8 fits both.
Result<FileDiff> diffAcrossFormats(const FileDiff& paths, const Graph& first, const Graph& second,
                                   const Task& task) {
  const auto differences = [](const FileDiff& diff) {
    return std::ranges::count_if(diff.graphs.entries, [](const DiffEntry& entry) {
      return entry.status() != DiffStatus::Same && entry.status() != DiffStatus::Rounded;
    });
  };
  FileDiff moved = TRY(diffInLayout(paths, first, second, IoLayout::Nhwc, task));
  if (differences(moved) == 0) return moved;
  FileDiff kept = TRY(diffInLayout(paths, first, second, IoLayout::Source, task));
  return differences(moved) < differences(kept) ? std::move(moved) : std::move(kept);
}

}  // namespace

Result<FileDiff> diffFiles(const std::filesystem::path& first, const std::filesystem::path& second,
                           const Task& task) {
  TRY(task.report("Reading " + first.filename().string()));
  const Graph firstGraph = TRY(openModel(first));
  TRY(task.report("Reading " + second.filename().string()));
  const Graph secondGraph = TRY(openModel(second));
  FileDiff diff{first, second};
  if (firstGraph.info().format != secondGraph.info().format) {
    return diffAcrossFormats(diff, firstGraph, secondGraph, task);
  }
  diff.graphs = TRY(diffGraphs(firstGraph, secondGraph, task));
  diff.header =
      propertyChanges(headerFactsOf(firstGraph.info()), headerFactsOf(secondGraph.info()));
  if (std::ranges::count(firstGraph.info().metadata, "subgraphs", &Property::name) > 0) {
    diff.notes.emplace_back("Only the first subgraph of each file is compared.");
  }
  return diff;
}

}  // namespace lowerdeck
