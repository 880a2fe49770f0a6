#include "core/quant/widening/widening.h"

#include "core/quant/quantized_form.h"
#include "core/quant/widening/structure.h"

namespace lowerdeck {

std::vector<Widening> findStatePaths(const Graph& graph, const SchemeRequest& request,
                                     const Calibration& calibration, const StatePairs& states) {
  using namespace widening;
  const Structure structure(graph, request, calibration);
  const auto upToLayers = [&](const Node& node) {
    return structure.isLayer(node) ? Visit::Skip : Visit::Pass;
  };
  std::vector<Widening> found;
  for (const auto& [input, output] : states) {
    const ValueId read = std::ranges::find(graph.inputs(), input, &Port::name)->value;
    const auto given = std::ranges::find(graph.outputs(), output, &Port::name);
    if (given == graph.outputs().end() || !graph.producer(given->value)) continue;
    NodeSet nodes = structure.downstream(read, upToLayers);
    nodes.merge(structure.upstream(given->value, upToLayers));
    structure.add(found, {WideningKind::State, graph.producer(given->value)->id, nodes,
                          fmt::format("The rounding of '{}' adds up from frame to frame.", input)});
  }
  return found;
}

std::map<NodeId, LayerOverride> overridesFor(const Widening& widening, const Graph& graph,
                                             const SchemeRequest& request) {
  // A layer with int8 weights rounds its float input as it runs, which these cannot bear.
  const bool needsFloatWeights = widening.floatWeights || widening.kind == WideningKind::Spectrum ||
                                 widening.kind == WideningKind::LongSoftmax ||
                                 !request.target->runsFloat;
  std::map<NodeId, LayerOverride> overrides;
  for (const NodeId id :
       widening.to == ActivationType::Int8 ? std::set<NodeId>() : widening.nodes) {
    const Node& node = graph.node(id);
    LayerOverride layer = request.overrideOf(id);
    if (layer.weights || layer.activations || layer.limits || layer.ranges) continue;
    layer.activations = widening.to;
    const auto formOf = [&] {
      return quantizedFormOf(graph, node, request.schemeWith(layer), request.target);
    };
    if (widening.to == ActivationType::Int16) {
      if (!formOf() || isTableLookup(graph, node)) continue;
    } else if (isTableLookup(graph, node) || !needsFloatWeights) {
      layer.weights = WeightType::Int8;
      if (!formOf()) layer.weights.reset();
    }
    overrides[id] = {.weights = layer.weights, .activations = layer.activations};
  }
  return overrides;
}

}  // namespace lowerdeck
