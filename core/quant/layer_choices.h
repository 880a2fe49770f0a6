#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "core/quant/scheme_request.h"

namespace lowerdeck {

template <class Enum>
struct LayerChoice {
  Enum value{};
  std::string refusal;  // Why the layer cannot have it on this target; empty if it can.
};

// Each list holds every value, in the enumeration's order. A choice is judged with the layer's
// other settings as they are.
struct LayerChoices {
  LayerScheme scheme;  // In effect, after any fallback. All float if the layer stays so.
  std::vector<LayerChoice<WeightType>> weights;
  std::vector<LayerChoice<ActivationType>> activations;
  std::vector<LayerChoice<WeightScales>> scales;
  std::vector<LayerChoice<WeightSymmetry>> symmetry;
  std::string rangeRefusal;  // Why a range method and limits have no effect; empty if they have.
};

// For a node of the float graph, such as Conversion::floatGraph with Conversion::schemes.
LayerChoices layerChoices(const Graph& floatGraph, NodeId node, const SchemeRequest& request);

}  // namespace lowerdeck
