#include "core/advise/findings/remedies.h"

#include <algorithm>
#include <array>

#include "core/measure/visible_range.h"
#include "core/project/choices.h"
#include "core/quant/layer_choices.h"
#include "core/quant/layers.h"

namespace lowerdeck {
namespace {

Fix typesFix(std::vector<std::string> layers, std::optional<WeightType> weights,
             std::optional<ActivationType> activations) {
  return {.kind = FixKind::SetTypes,
          .layers = std::move(layers),
          .weights = weights,
          .activations = activations};
}

std::vector<std::string> namesOf(const Graph& graph, const std::vector<NodeId>& nodes) {
  std::vector<std::string> names(nodes.size());
  std::ranges::transform(nodes, names.begin(), [&](NodeId id) { return graph.node(id).name; });
  return names;
}

bool joinsAnOutput(const Graph& graph, const Node& node) {
  const Node* last = node.is(OpKind::Concat) ? &node : nullptr;
  while (last && !graph.isOutput(last->output())) {
    last = graph.soleUser(last->output());
    if (last && graph.describe(*last).category != OpCategory::Movement) return false;
  }
  return last != nullptr;
}

bool readersSaturate(const Graph& graph, const Node& node) {
  const kernels::Bounds visible = visibleRangeOf(graph, node.output());
  return visible.low != kernels::Bounds().low || visible.high != kernels::Bounds().high;
}

// What would help with the cause anywhere.
std::vector<FixKind> kindsAgainst(Cause cause) {
  switch (cause) {
    case Cause::OutlierChannel:
    case Cause::DeadChannel:
      return {FixKind::Equalize};
    case Cause::OutlierSample:
    case Cause::Clipping:
      return {FixKind::SearchRange};
    case Cause::SharedScale:
      return {FixKind::SplitOutput, FixKind::Equalize};
    case Cause::MeanShift:
      return {FixKind::CorrectBias};
    case Cause::SaturatedActivation:
      return {FixKind::NarrowRange};
    case Cause::WeightRounding:
    case Cause::BiasOverflow:
    case Cause::CalibrationMismatch:
    case Cause::SpreadLoss:
      break;
  }
  return {};
}

// For a finding whose error lies in weights alone, which wider activations would not help.
std::vector<Fix> weightFixesFor(const Conversion& conversion, const Finding& finding) {
  const Graph& graph = conversion.floatGraph;
  const Node& layer = graph.node(finding.weighted.front());
  const LayerScheme scheme = layerChoices(graph, layer.id, conversion.schemes).scheme;
  const std::vector<std::string> names = namesOf(graph, finding.weighted);
  std::vector<Fix> fixes;
  if (storedFiltersOf(graph, layer) && scheme.activations != ActivationType::Float) {
    fixes.push_back({FixKind::RoundWeights, names});
  }
  fixes.push_back(scheme.weights == WeightType::Int4
                      ? typesFix(names, WeightType::Int8, std::nullopt)
                      : typesFix(names, WeightType::Float, ActivationType::Float));
  return fixes;
}

// int16 where the target has it for the finding's layer, and otherwise float.
Fix finerActivationsFor(const Conversion& conversion, const Finding& finding) {
  const Graph& graph = conversion.floatGraph;
  const LayerChoices choices = layerChoices(graph, finding.node, conversion.schemes);
  const bool int16Helps =
      !finding.isMask && choices.scheme.activations == ActivationType::Int8 &&
      choices.activations.at(static_cast<size_t>(ActivationType::Int16)).refusal.empty();
  return typesFix(namesOf(graph, finding.involved.empty() ? finding.weighted : finding.involved),
                  std::nullopt, int16Helps ? ActivationType::Int16 : ActivationType::Float);
}

// A wide channel that passes through depthwise layers must be equalized after each of them.
void addLaterGivers(const Graph& graph, const Finding& finding, Fix& fix) {
  for (const NodeId id : finding.givers) {
    const Node& layer = graph.node(id);
    if (id != finding.node && storedFiltersOf(graph, layer)) fix.layers.push_back(layer.name);
  }
}

// Those that change no type.
std::vector<Fix> directFixesFor(const Conversion& conversion, const Finding& finding) {
  // A sample that widens many ranges is not undone by narrowing one.
  if ((finding.cause == Cause::OutlierSample && finding.givers.size() > 1) || finding.isMask)
    return {};
  const std::vector<Fix> possible = fixesAt(conversion, finding.node);
  std::vector<Fix> fixes;
  for (const FixKind kind : kindsAgainst(finding.cause)) {
    const auto fix = std::ranges::find(possible, kind, &Fix::kind);
    if (!finding.input.empty()) {
      if (kind == FixKind::SearchRange) fixes.push_back({kind, {finding.input}});
    } else if (fix != possible.end() && (kind != FixKind::Equalize || finding.axis == "channel")) {
      fixes.push_back(*fix);
      if (kind == FixKind::Equalize && finding.cause == Cause::OutlierChannel) {
        addLaterGivers(conversion.floatGraph, finding, fixes.back());
      }
    }
  }
  return fixes;
}

std::vector<Fix> fixesFor(const Conversion& conversion, const Finding& finding) {
  const Cause cause = finding.cause;
  if (cause == Cause::CalibrationMismatch) {
    const bool clipsInt16 =
        conversion.recipe.quantize == Precision::Int16 && !finding.channels.empty();
    return clipsInt16 ? std::vector<Fix>{{FixKind::WidenRange}} : std::vector<Fix>();
  }
  std::vector<Fix> fixes = directFixesFor(conversion, finding);
  if (finding.involved.empty() && cause != Cause::BiasOverflow) {
    std::ranges::move(weightFixesFor(conversion, finding), std::back_inserter(fixes));
  } else if (cause != Cause::Clipping) {
    fixes.push_back(finerActivationsFor(conversion, finding));
  }
  return fixes;
}

bool isInEffect(std::span<const Fix> fixes, const Fix& fix) {
  return std::ranges::any_of(fixes, [&](const Fix& applied) {
    const bool doesTheSame = applied.kind == fix.kind || (applied.kind == FixKind::RoundWeights &&
                                                          fix.kind == FixKind::CorrectBias);
    // For a layer that it names, equalizing adds a MUL that it might not add otherwise.
    const bool coversAll = applied.layers.empty() && fix.kind != FixKind::Equalize;
    return doesTheSame && applied.mul && (coversAll || applied.layers == fix.layers);
  });
}

// The node that a result's node was quantized from; null if it was added, or came quantized.
const Node* floatNodeOf(const Conversion& conversion, NodeId id) {
  const Node* node = conversion.floatGraph.findNode(id);
  const bool isFloat = node && node->output() != ValueId::None &&
                       conversion.floatGraph.type(node->output()).element == ElementType::Float32;
  return isFloat && conversion.recipe.quantize != Precision::Float ? node : nullptr;
}

}  // namespace

std::vector<Fix> fixesAt(const Conversion& conversion, NodeId node) {
  const Node* layer = floatNodeOf(conversion, node);
  if (!layer) return {};
  const Graph& graph = conversion.floatGraph;
  const LayerChoices choices = layerChoices(graph, node, conversion.schemes);
  const LayerScheme& scheme = choices.scheme;
  const bool isCoded = scheme.activations != ActivationType::Float;
  const bool hasRange =
      isCoded && choices.rangeRefusal.empty() && !conversion.schemes.overrideOf(node).limits;
  const bool endsInOutput = joinsAnOutput(graph, *layer);
  const bool isInt8 = hasRange && scheme.activations == ActivationType::Int8;
  const bool hasFilters = storedFiltersOf(graph, *layer) != nullptr;
  const std::array<std::pair<FixKind, bool>, 7> kinds{{
      {FixKind::SplitOutput, isCoded && endsInOutput},
      {FixKind::Equalize, isCoded && !endsInOutput},
      {FixKind::NarrowRange, isInt8 && readersSaturate(graph, *layer)},
      {FixKind::WidenRange, hasRange && !isInt8},
      {FixKind::SearchRange, isInt8},
      {FixKind::RoundWeights, isCoded && hasFilters},
      {FixKind::CorrectBias, isCoded && hasFilters},
  }};
  std::vector<Fix> fixes;
  for (const auto& [kind, applies] : kinds) {
    if (applies) fixes.push_back({kind, {layer->name}});
  }
  for (const auto& [type, refusal] : choices.weights) {
    const bool isInteger = type == WeightType::Int4 || type == WeightType::Int8;
    if (hasFilters && isInteger && type != scheme.weights && refusal.empty()) {
      fixes.push_back(typesFix({layer->name}, type, std::nullopt));
    }
  }
  for (const auto& [type, refusal] : choices.activations) {
    if (type != scheme.activations && refusal.empty()) {
      fixes.push_back(typesFix({layer->name}, std::nullopt, type));
    }
  }
  return fixes;
}

std::vector<Fix> wholeModelFixes(const Conversion& conversion) {
  if (!conversion.calibration || !needsSamples(conversion.recipe.quantize)) return {};
  const FixKind ofRanges =
      conversion.recipe.quantize == Precision::Int16 ? FixKind::WidenRange : FixKind::NarrowRange;
  std::vector<Fix> fixes{
      {FixKind::Equalize}, {ofRanges}, {FixKind::RoundWeights}, {FixKind::CorrectBias}};
  for (const Node* node : conversion.floatGraph.executionOrder()) {
    if (joinsAnOutput(conversion.floatGraph, *node)) {
      fixes.push_back({FixKind::SplitOutput, {node->name}});
    }
  }
  return fixes;
}

const Offer* recommendedOf(std::span<const Offer> offers) {
  const Offer* best = nullptr;
  const auto merit = [](const Offer* offer) {
    const FixEffect& effect = **offer->effect;
    return std::tuple(compareAtTask(effect.before.task, effect.after.task),
                      offer->fix.kind != FixKind::SetTypes, effect.gainDb());
  };
  for (const Offer& offer : offers) {
    if (offer.helps() && (!best || merit(&offer) > merit(best))) best = &offer;
  }
  return best;
}

std::vector<Offer> remediesFor(const Conversion& conversion, const Finding& finding) {
  const bool hasPart = !finding.involved.empty() || !finding.weighted.empty();
  if (!hasPart || !floatNodeOf(conversion, finding.node)) return {};
  std::vector<Offer> offers;
  for (Fix& fix : fixesFor(conversion, finding)) {
    if (!isInEffect(conversion.recipe.fixes, fix) && !isInEffect(conversion.repairs.fixes, fix))
      offers.push_back({std::move(fix)});
  }
  return offers;
}

std::string shortTitleOf(const Fix& fix) {
  switch (fix.kind) {
    case FixKind::SplitOutput:
      return "Split the output";
    case FixKind::Equalize:
      return "Equalize channels";
    case FixKind::NarrowRange:
      return "Narrow the range";
    case FixKind::WidenRange:
      return "Widen the range";
    case FixKind::SearchRange:
      return "Search the range";
    case FixKind::RoundWeights:
      return "Fit the weights";
    case FixKind::CorrectBias:
      return "Correct the bias";
    case FixKind::SetTypes:
      break;
  }
  if (fix.activations) return spellingOf(*fix.activations) + " here";
  return spellingOf(fix.weights.value_or(WeightType::Int8)) + " weights";
}

}  // namespace lowerdeck
