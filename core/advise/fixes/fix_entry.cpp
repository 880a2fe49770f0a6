#include <algorithm>

#include "core/advise/fixes/fix_effect.h"
#include "core/base/text.h"
#include "core/project/choices.h"

namespace lowerdeck {
namespace {

std::string layersText(const Fix& fix) {
  constexpr size_t kMostNamed = 2;
  if (fix.layers.empty()) return "every layer";
  if (fix.layers.size() > kMostNamed) return countText(std::ssize(fix.layers), "layer");
  return fmt::format("'{}'", listText(fix.layers, "' and '"));
}

std::string typesText(const Fix& fix) {
  std::vector<std::string> parts;
  if (fix.weights) parts.push_back(spellingOf(*fix.weights) + " weights");
  if (fix.activations) parts.push_back(spellingOf(*fix.activations) + " activations");
  return listText(parts, " and ");
}

}  // namespace

std::string titleOf(const Fix& fix) {
  const std::string layers = layersText(fix);
  switch (fix.kind) {
    case FixKind::SplitOutput:
      return "Split the output at " + layers;
    case FixKind::Equalize:
      return "Equalize the channels of " + layers + (fix.mul ? "" : ", adding no MUL");
    case FixKind::SetTypes:
      return "Give " + layers + " " + typesText(fix);
    case FixKind::NarrowRange:
      return "Narrow the range of " + layers;
    case FixKind::WidenRange:
      return "Widen the range of " + layers;
    case FixKind::SearchRange:
      return fix.limits ? fmt::format("Give {} the range {:.3g} to {:.3g}", layers, fix.limits->min,
                                      fix.limits->max)
                        : "Search the range of " + layers;
    case FixKind::RoundWeights:
      return "Round the weights of " + layers + " for least error";
    default:
      return "Correct the bias of " + layers;
  }
}

Recipe withFix(Recipe recipe, const Fix& fix) {
  if (fix.kind == FixKind::SetTypes) {
    for (const std::string& name : fix.layers) {
      LayerOverride& layer = recipe.quantization.layers[name];
      // int8 weights go with any integer activations, so neither undoes the other.
      const bool keepsWeights =
          !fix.weights && layer.weights == WeightType::Int8 &&
          fix.activations.value_or(ActivationType::Float) != ActivationType::Float;
      const bool keepsActivations = !fix.activations && fix.weights == WeightType::Int8 &&
                                    layer.activations != ActivationType::Float;
      if (!keepsWeights) layer.weights = fix.weights;
      if (!keepsActivations) layer.activations = fix.activations;
    }
    return recipe;
  }
  if (fix.kind == FixKind::SearchRange) {
    std::erase_if(recipe.fixes,
                  [&](const Fix& old) { return old.kind == fix.kind && old.layers == fix.layers; });
  }
  if (std::ranges::count(recipe.fixes, fix) == 0) recipe.fixes.push_back(fix);
  return recipe;
}

std::vector<Fix> appliedFixes(const Recipe& recipe) {
  std::vector<Fix> fixes = recipe.fixes;
  for (const auto& [name, layer] : recipe.quantization.layers) {
    if (!layer.weights && !layer.activations) continue;
    const auto hasItsTypes = [&types = layer](const Fix& fix) {
      return fix.weights == types.weights && fix.activations == types.activations;
    };
    auto fix = std::ranges::find_if(fixes, hasItsTypes);
    if (fix == fixes.end()) {
      fix = fixes.insert(
          fix,
          {.kind = FixKind::SetTypes, .weights = layer.weights, .activations = layer.activations});
    }
    fix->layers.push_back(name);
  }
  return fixes;
}

Recipe withoutFix(Recipe recipe, const Fix& fix) {
  std::erase(recipe.fixes, fix);
  if (fix.kind != FixKind::SetTypes) return recipe;
  recipe = withFix(std::move(recipe), {.kind = FixKind::SetTypes, .layers = fix.layers});
  std::erase_if(recipe.quantization.layers,
                [](const auto& entry) { return entry.second == LayerOverride(); });
  return recipe;
}

}  // namespace lowerdeck
