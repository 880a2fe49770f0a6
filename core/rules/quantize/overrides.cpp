#include "core/rules/quantize/overrides.h"

#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

void layOver(LayerOverride& below, const LayerOverride& above) {
  if (above.weights) below.weights = above.weights;
  if (above.activations) below.activations = above.activations;
  if (above.scales) below.scales = above.scales;
  if (above.symmetry) below.symmetry = above.symmetry;
  if (above.ranges) below.ranges = above.ranges;
}

}  // namespace

SchemeRequest schemeRequestFor(const Timeline& timeline, Precision precision, Target target,
                               const QuantizationOptions& options) {
  SchemeRequest request{precision, target, options};
  if (options.layers.empty()) return request;
  std::map<std::string, const Node*> results;  // The node of that name, or else the last one.
  for (const Node* node : timeline.result().executionOrder()) {
    std::vector<std::string> names = sourceNamesOf(timeline, *node);
    names.push_back(node->name);
    for (const std::string& name : names) {
      if (!options.layers.contains(name)) continue;
      layOver(request.overrides[node->id], options.layers.at(name));
      const Node*& result = results[name];
      if (!result || result->name != name || node->name == name) result = node;
    }
  }
  for (const auto& [name, layer] : options.layers) {
    if (!results.contains(name)) {
      request.unmatched.push_back(name);
      continue;
    }
    std::optional<RealRange>& limits = request.overrides.at(results.at(name)->id).limits;
    if (layer.limits && (!limits || results.at(name)->name == name)) limits = layer.limits;
  }
  return request;
}

}  // namespace lowerdeck
