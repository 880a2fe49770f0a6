#pragma once

#include <optional>
#include <vector>

#include "core/quant/scale_rules.h"
#include "core/quant/scheme_request.h"

namespace lowerdeck {

// What a float node becomes.
struct QuantizedForm {
  OpKind kind = OpKind::Add;
  LayerScheme scheme;                  // What was asked for, as far as the operator has it.
  std::vector<std::string> fallbacks;  // A sentence for each difference.
  ScaleRule rule = ScaleRule::None;
  // The float inputs that become codes, other than weights and bias.
  std::vector<size_t> dataInputs;
  std::optional<FilterLayout> filters;
  bool shrinksTable = false;  // It looks float rows up in a table that is stored in fewer bits.

  size_t weightsInput() const { return shrinksTable ? 0 : FilterLayout::kFilters; }
  ElementType activations() const { return elementOf(scheme.activations); }
  bool hasIntegerActivations() const { return scheme.activations != ActivationType::Float; }
  bool choosesRange() const { return rule == ScaleRule::Own || rule == ScaleRule::Joins; }
};

// Whether input 1 is the node's constant float32 weights.
bool hasFloatWeights(const Graph& graph, const Node& node);
// For a node that has.
WeightForm weightFormOf(const Graph& graph, const Node& node, const LayerScheme& scheme);

// Whether it looks rows up in a constant float32 table, as an embedding does.
bool isTableLookup(const Graph& graph, const Node& node);
// As the head of a language model often is. In int8 the file stores both once.
bool isTiedToTable(const Graph& graph, const Node& dense);
int64_t tableAxisOf(const Graph& graph, const Node& lookup);

// An error says why the node stays float. The target may still refuse the kind of weights, which an
// .onnx can hold: see Backend::checkWeightKind.
Result<QuantizedForm> quantizedFormOf(const Graph& graph, const Node& node,
                                      const LayerScheme& scheme, Target target);

struct FloatNode {
  const Node* node = nullptr;
  Result<QuantizedForm> form;
};

// The nodes that read float32 and that the request is about, in execution order.
std::vector<FloatNode> floatNodesOf(const Graph& graph, const SchemeRequest& request);

}  // namespace lowerdeck
