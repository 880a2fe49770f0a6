#include "core/project/layer_checks.h"

#include <algorithm>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/project/editing/replay.h"
#include "core/quant/quantized_form.h"
#include "core/rules/fixes/layer_names.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

// What the nodes of a float graph come to under a request.
class Outcomes {
 public:
  Outcomes(const Graph& graph, const SchemeRequest& request) : graph_(graph) {
    for (FloatNode& entry : floatNodesOf(graph, request))
      forms_.emplace(entry.node->id, std::move(entry.form));
  }

  // Only the fields that mean something for the node.
  LayerOverride of(NodeId id) const {
    LayerOverride outcome{.weights = WeightType::Float, .activations = ActivationType::Float};
    const auto form = forms_.find(id);
    if (form == forms_.end() || !form->second) return outcome;
    const LayerScheme& scheme = form->second->scheme;
    const bool hasWeights = form->second->filters || form->second->shrinksTable;
    const bool hasScales = hasWeights && isInteger(elementOf(scheme.weights));
    const bool holdsWeights =
        hasFloatWeights(graph_, graph_.node(id)) || isTableLookup(graph_, graph_.node(id));
    return {hasWeights || holdsWeights ? std::optional(scheme.weights) : std::nullopt,
            scheme.activations,
            hasScales ? std::optional(scheme.scales) : std::nullopt,
            hasScales ? std::optional(scheme.symmetry) : std::nullopt,
            std::nullopt,
            scheme.limits};
  }

  // Whether a range is chosen for its output, by itself or by a QUANTIZE after it.
  bool hasRange(NodeId id) const {
    const auto isInteger = [&](NodeId node) {
      return of(node).activations != ActivationType::Float;
    };
    return isInteger(id) ? forms_.at(id)->choosesRange()
                         : std::ranges::any_of(graph_.users(graph_.node(id).output()), isInteger);
  }

  std::string obstacleAt(NodeId id) const {
    const auto form = forms_.find(id);
    if (form == forms_.end()) return "";
    return form->second ? listText(form->second->fallbacks, " ") : form->second.error().message;
  }

 private:
  const Graph& graph_;
  std::map<NodeId, Result<QuantizedForm>> forms_;
};

void checkEffects(Conversion& conversion, const LayerNames& names) {
  SchemeRequest plain = conversion.schemes;
  plain.overrides.clear();
  const Outcomes without(conversion.floatGraph, plain);
  for (const Outcomes with(conversion.floatGraph, conversion.schemes);
       const auto& [name, layer] : conversion.recipe.quantization.layers) {
    const std::vector<NodeId> nodes = names.nodesOf(name);
    const auto check = [&](std::string_view key, bool isGiven, const auto& isMet,
                           std::string_view lack) {
      if (!isGiven || nodes.empty() || std::ranges::any_of(nodes, isMet)) return;
      const std::string obstacle = with.obstacleAt(nodes.front());
      reportUnmatched(conversion, fmt::format("The setting {} has no effect on layer '{}'. {}", key,
                                              name, obstacle.empty() ? lack : obstacle));
    };
    // It is met if the node has what was asked for, or at least something other than without it.
    const auto checkField = [&](std::string_view key, auto field, std::string_view lack) {
      const auto isMet = [&](NodeId id) {
        const LayerOverride outcome = with.of(id);
        return outcome.*field == layer.*field || outcome.*field != without.of(id).*field ||
               (key == "weights" && outcome.activations != without.of(id).activations) ||
               conversion.schemes.overrideOf(id).*field != layer.*field;
      };
      check(key, (layer.*field).has_value(), isMet, lack);
    };
    checkField("weights", &LayerOverride::weights, "It has no weights.");
    checkField("activations", &LayerOverride::activations, "It does not compute on real numbers.");
    checkField("weight-scales", &LayerOverride::scales, "It has no integer weights.");
    checkField("weight-symmetry", &LayerOverride::symmetry, "It has no integer weights.");
    checkField("limits", &LayerOverride::limits, "Its output has no range of its own.");
    check(
        "ranges", layer.ranges.has_value(), [&](NodeId id) { return with.hasRange(id); },
        "Its output has no range of its own.");
  }
}

}  // namespace

void checkLayerEntries(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  if (!conversion.awaitsQuantization() || recipe.quantize == Precision::Float ||
      (recipe.quantization.layers.empty() && recipe.fixes.empty())) {
    return;
  }
  const LayerNames names(conversion.timeline);
  const auto report = [&](const std::string& entry, const std::string& name) {
    reportUnmatched(
        conversion,
        fmt::format(
            "{} of layer '{}' is unused: no node has that name or came from one that had.{}", entry,
            name, suggestionFor(name, names.names())));
  };
  for (const auto& [name, layer] : recipe.quantization.layers) {
    if (names.nodesOf(name).empty()) report("A setting", name);
  }
  for (const Fix& fix : recipe.fixes) {
    for (const std::string& name : fix.layers) {
      // The Fixes pass names what it adds after the node that it serves.
      if (names.valueOf(name) == ValueId::None &&
          names.valueOf(name.substr(0, name.rfind('/'))) == ValueId::None) {
        report("The fix " + spellingOf(fix.kind), name);
      }
    }
  }
  checkEffects(conversion, names);
}

void checkIntegerOnly(Conversion& conversion) {
  const Timeline& timeline = conversion.timeline;
  const Graph& graph = timeline.result();
  if (conversion.recipe.allowsFloats() || conversion.awaitsQuantization() ||
      !conversion.blockers.empty())
    return;
  const std::string forbidder =
      conversion.recipe.integerOnly
          ? optionText("integer-only")
          : fmt::format("Unless {} is off, {}", optionText("integer-only"),
                        conversion.recipe.passes.target->title);
  const std::string advice =
      needsSamples(conversion.recipe.quantize)
          ? ""
          : fmt::format(" Give {} or int16.", optionText("quantize", "int8"));
  std::map<NodeId, std::string> reasons;
  if (const PassRecord* pass = timeline.findPass(kQuantizePass.name)) {
    for (const Declined& declined : pass->declined) reasons[declined.node] = " " + declined.reason;
  }
  const auto isFloat32 = [&](ValueId id) { return graph.type(id).element == ElementType::Float32; };
  for (const Node* node : graph.executionOrder()) {
    if (node->is(OpKind::Quantize) || std::ranges::none_of(node->reads(), isFloat32)) continue;
    const std::string& reason = reasons.contains(node->id) ? reasons.at(node->id) : advice;
    conversion.blockers.push_back(
        {node->id, node->name,
         fmt::format("{} forbids a float {}.{}", forbidder, graph.describe(*node).title, reason),
         true});
  }
}

}  // namespace lowerdeck
