#include "core/advise/findings/remedies.h"

#include <algorithm>
#include <array>

#include "core/ops/tfl/concatenation.h"
#include "core/project/choices.h"
#include "core/quant/layer_choices.h"
#include "core/quant/layers.h"
#include "core/run/visible_range.h"

namespace lowerdeck {
namespace {

constexpr size_t kMostLayersOfARemedy = 8;

Fix typesFix(std::vector<std::string> layers, std::optional<WeightType> weights,
             std::optional<ActivationType> activations) {
  return {.kind = FixKind::SetTypes,
          .layers = std::move(layers),
          .weights = weights,
          .activations = activations};
}

bool joinsAnOutput(const Graph& graph, const Node& node) {
  const Node* last = node.as<tfl::Concatenation>() ? &node : nullptr;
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
    case Cause::WeightRounding:
      return {FixKind::RoundWeights};
    case Cause::MeanShift:
      return {FixKind::CorrectBias, FixKind::RoundWeights};
    case Cause::SaturatedActivation:
      return {FixKind::NarrowRange};
    case Cause::BiasOverflow:
    case Cause::CalibrationMismatch:
      break;
  }
  return {};
}

// Finer types for the layers that the finding's part lies in.
std::optional<Fix> finerTypesFor(const Finding& finding, const LayerScheme& scheme) {
  const Cause cause = finding.cause;
  if (finding.involved.empty() || finding.involved.size() > kMostLayersOfARemedy ||
      cause == Cause::Clipping || cause == Cause::CalibrationMismatch) {
    return std::nullopt;
  }
  if (cause == Cause::WeightRounding || cause == Cause::MeanShift) {
    const bool isInt4 = scheme.weights == WeightType::Int4;
    return typesFix(finding.involved, isInt4 ? WeightType::Int8 : WeightType::Float, std::nullopt);
  }
  const bool int16Helps = scheme.activations == ActivationType::Int8;
  return typesFix(finding.involved, std::nullopt,
                  int16Helps ? ActivationType::Int16 : ActivationType::Float);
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
  const bool hasRange = isCoded && choices.rangeRefusal.empty();
  const bool isInt8 = hasRange && scheme.activations == ActivationType::Int8;
  const bool hasFilters = storedFiltersOf(graph, *layer) != nullptr;
  const std::array<std::pair<FixKind, bool>, 7> kinds{{
      {FixKind::SplitOutput, isCoded && joinsAnOutput(graph, *layer)},
      {FixKind::Equalize, isCoded},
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

std::vector<Offer> remediesFor(const Conversion& conversion, const Finding& finding) {
  if (!floatNodeOf(conversion, finding.node) || finding.involved.empty()) return {};
  const std::vector<Fix> possible = fixesAt(conversion, finding.node);
  std::vector<Offer> offers;
  for (const FixKind kind : kindsAgainst(finding.cause)) {
    const auto fix = std::ranges::find(possible, kind, &Fix::kind);
    if (!finding.input.empty()) {
      if (kind == FixKind::SearchRange) offers.push_back({{kind, {finding.input}}});
    } else if (fix != possible.end()) {
      offers.push_back({*fix});
    }
  }
  const LayerScheme scheme =
      layerChoices(conversion.floatGraph, finding.node, conversion.schemes).scheme;
  if (const std::optional<Fix> finer = finerTypesFor(finding, scheme)) offers.push_back({*finer});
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
      return "Round for the output";
    case FixKind::CorrectBias:
      return "Correct the bias";
    case FixKind::SetTypes:
      break;
  }
  if (fix.activations) return spellingOf(*fix.activations) + " here";
  return spellingOf(fix.weights.value_or(WeightType::Int8)) + " weights";
}

}  // namespace lowerdeck
