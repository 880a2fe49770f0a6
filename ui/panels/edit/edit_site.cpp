#include "ui/panels/edit/edit_site.h"

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/edit/source_places.h"
#include "core/rewrite/lineage.h"
#include "ui/panels/steps/inspected_node.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

std::string tracingText(const Node& shown, const EditSite& site) {
  std::vector<std::string> names;
  names.reserve(site.nodes.size());
  for (const NodeId id : site.nodes) names.push_back(site.graph.node(id).name);
  if (names.size() == 1 && names[0] == shown.name) return {};
  constexpr size_t kMostNames = 6;
  const std::string list = names.size() > kMostNames ? countText(std::ssize(names), "node")
                                                     : "'" + listText(names, "', '") + "'";
  return fmt::format("Edits apply to the source model, in which '{}' is {}.", shown.name,
                     names.empty() ? "no longer or not yet there" : list);
}

// The weights first, since theirs are the scales with channels.
ValueIds quantizedTensorsOf(const Graph& result, const Node& shown) {
  ValueIds tensors;
  for (const NodeId id : counterpartsIn(result, shown)) {
    const Node& node = result.node(id);
    ValueIds operands = node.reads();
    std::erase_if(operands, [&](ValueId read) { return !result.constant(read); });
    for (const ValueIds& part : {operands, node.outputs, node.reads()}) {
      for (const ValueId value : part) {
        const bool hasOwnScale = value != ValueId::None && result.type(value).quant &&
                                 sizeOf(result.type(value).element) <= 2;
        if (hasOwnScale && std::ranges::count(tensors, value) == 0) tensors.push_back(value);
      }
    }
  }
  return tensors;
}

EditSite siteOfNode(const Timeline& timeline, const Graph& edited, const Node& shown) {
  EditSite site{.graph = edited, .nodes = sourceNodesOf(timeline, shown)};
  std::erase_if(site.nodes, [&](NodeId id) { return !edited.findNode(id); });
  site.tensor = sourceTensorOf(timeline, shown.output());
  if (!edited.findValue(site.tensor)) {
    site.tensor =
        site.nodes.empty() ? ValueId::None : edited.node(std::ranges::max(site.nodes)).output();
  }
  site.explanation = qText(tracingText(shown, site));
  site.isExact = site.explanation.isEmpty();
  site.quantized = quantizedTensorsOf(timeline.result(), shown);
  return site;
}

}  // namespace

EditSite siteAt(const Document& document, const Graph& edited, const GraphSpot& spot) {
  const Timeline& timeline = document.timeline();
  const Graph shown = timeline.graphAt(spot.state);
  if (const Node* node = shown.findNode(spot.node)) return siteOfNode(timeline, edited, *node);
  EditSite site{.graph = edited};
  if (!shown.findValue(spot.value)) return site;

  const ValueId tensor = sourceTensorOf(timeline, spot.value);
  site.isExact = edited.findValue(tensor) != nullptr;
  if (site.isExact) {
    site.tensor = tensor;
  } else {
    site.explanation = qText(fmt::format("Edits apply to the source model, which has no '{}'.",
                                         shown.value(spot.value).name));
  }
  if (const Node* reader = shown.findNode(spot.reader); reader && site.isExact) {
    for (const NodeId id : sourceNodesOf(timeline, *reader)) {
      if (std::ranges::count(edited.users(tensor), id) > 0) site.reader = id;
    }
  }
  for (const Value* value : timeline.result().values()) {
    const bool isSame =
        value->id == spot.value || (site.isExact && sourceTensorOf(timeline, value->id) == tensor);
    if (value->type.quant && isSame) site.quantized.push_back(value->id);
  }
  return site;
}

EditSite siteOfPort(const Graph& edited, const QString& name) {
  const ValueId port = findNamedTensor(edited, name.toStdString()).value_or(ValueId::None);
  return {.graph = edited, .tensor = port, .isExact = true};
}

EditSite selectedSite(const Document& document, const Graph& edited) {
  const std::optional<InspectedNode> inspected = inspectedNodeOf(document);
  if (!inspected) return {.graph = edited};
  if (!inspected->inBody) return siteOfNode(document.timeline(), edited, *inspected->shown.node);
  return {.graph = edited, .explanation = "The nodes inside an If or a Loop cannot be edited."};
}

}  // namespace lowerdeck
