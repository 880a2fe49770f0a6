#include "core/quant/quantized_form.h"

#include <unordered_set>
#include "core/quant/divisors.h"

namespace lowerdeck {
namespace {

constexpr size_t kWeightsInput = FilterLayout::kFilters;

bool isFloat32(const Graph& graph, ValueId id) {
  return id != ValueId::None && graph.type(id).element == ElementType::Float32;
}

Result<void> checkFloatConstant(const Graph& graph, ValueId id) {
  if (id == ValueId::None || (graph.constant(id) && isFloat32(graph, id))) return {};
  return fail("It stays float: it needs constant float32 weights and bias, and '{}' is {}.",
              graph.value(id).name,
              graph.constant(id) ? nameOf(graph.type(id).element) : "computed at run time");
}

Result<void> checkHasElements(const Graph& graph, ValueId id) {
  const Value& value = graph.value(id);
  if (value.type.ranked && elementCount(value.type.shape) != 0) return {};
  return fail("It stays float: '{}' has shape {}, and a range needs elements.", value.name,
              shapeText(value.type.shape));
}

bool computesInFloat(const Graph& graph, const Node& node) {
  return !node.is(OpKind::Quantize) &&
         std::ranges::any_of(node.inputs, [&](ValueId id) { return isFloat32(graph, id); });
}

Result<void> checkKernel(const Graph& graph, const Node& node, Target target, ElementType element) {
  if (node.is(OpKind::HardSwish) && element == ElementType::Int16) return {};  // Decomposed.
  return target->backend().checkQuantizable(target, graph, node, element).context("It stays float");
}

// Moves to the nearest scheme that the operator has a kernel for.
void fallBack(const Graph& graph, const Node& node, Target target, QuantizedForm& form) {
  LayerScheme& scheme = form.scheme;
  if (isFloat(elementOf(scheme.weights)) && form.hasIntegerActivations()) {
    form.fallbacks.emplace_back("Float weights need float activations, so those stay float.");
    scheme.activations = ActivationType::Float;
  }
  if (scheme.packing && !target->packsWeights) {
    // Its runtime has them only for dense layers, whose rows the blocks must fill.
    const int64_t width = graph.shape(node.input(kWeightsInput)).back();
    if (node.is(OpKind::Dense) && width % std::max(scheme.packing->block, 2) == 0 &&
        !isTiedToTable(graph, node))
      return;
    scheme.packing.reset();
    scheme.weights = WeightType::Int8;
  }
  if (scheme.packing) return;
  if (target->packsWeights && scheme.symmetry == WeightSymmetry::Asymmetric &&
      form.hasIntegerActivations()) {
    form.fallbacks.push_back(
        fmt::format("In {}, int8 layers have symmetric weights.", target->title));
    scheme.symmetry = WeightSymmetry::Symmetric;
  }
  if (target->packsWeights && scheme.weights == WeightType::Int4) {
    form.fallbacks.push_back(fmt::format("In {}, int8 layers have int8 weights.", target->title));
    scheme.weights = WeightType::Int8;
  }
  if (scheme.weights == WeightType::Int4 && scheme.activations != ActivationType::Int8) {
    form.fallbacks.emplace_back("int4 weights need int8 activations, so the weights are int8.");
    scheme.weights = WeightType::Int8;
  }
  const auto check = [&](const LayerScheme& tried) {
    return target->backend().checkWeightKernel(target, node.op, weightFormOf(graph, node, tried));
  };
  const Result<void> asked = check(scheme);
  if (asked) return;
  LayerScheme other = scheme;
  const bool perChannel = scheme.scales == WeightScales::PerChannel;
  other.scales = perChannel ? WeightScales::PerTensor : WeightScales::PerChannel;
  std::string outcome = perChannel ? "per tensor" : "per channel";
  if (check(other)) {
    scheme = other;
  } else {
    scheme.weights = WeightType::Int8;
    outcome = "int8";
  }
  form.fallbacks.push_back(fmt::format("{} The weights are {}.", asked.error().message, outcome));
}

Result<void> completeIntegerForm(const Graph& graph, const Node& node, Target target,
                                 QuantizedForm& form) {
  TRY(checkKernel(graph, node, target, form.activations()));
  form.rule = scaleRuleAt(graph, node);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (form.filters ? i != form.filters->data : !isFloat32(graph, node.input(i))) continue;
    TRY(checkHasElements(graph, node.input(i)));
    form.dataInputs.push_back(i);
  }
  return checkHasElements(graph, node.output());
}

// A node that only moves values keeps their type, so that it does not round what lies between two
// layers that were both given another.
std::optional<ActivationType> typeMovedBy(
    const Graph& graph, const Node& node,
    const std::unordered_map<ValueId, ActivationType>& types) {
  std::optional<ActivationType> moved;
  for (const ValueId input : node.inputs) {
    if (!isFloat32(graph, input) || graph.constant(input)) continue;
    if (!types.contains(input) || (moved && moved != types.at(input))) return std::nullopt;
    moved = types.at(input);
  }
  return moved && graph.describe(node).category == OpCategory::Movement ? moved : std::nullopt;
}

}  // namespace

bool hasFloatWeights(const Graph& graph, const Node& node) {
  const OpKind kind = node.kind();
  const ValueId weights = node.input(kWeightsInput);
  return (node.traits().filters || kind == OpKind::Conv3D || kind == OpKind::MatMul) &&
         graph.constant(weights) && isFloat32(graph, weights) && graph.constant(weights).size() > 0;
}

bool isTiedToTable(const Graph& graph, const Node& dense) {
  const Constant weights = graph.constant(dense.input(kWeightsInput));
  return std::ranges::any_of(graph.nodes(), [&](const Node* node) {
    return node->is(OpKind::Gather) && graph.shape(node->input(0)) == weights.shape() &&
           isTableLookup(graph, *node) &&
           std::ranges::equal(graph.constant(node->input(0)).load().data<uint32_t>(),
                              weights.load().data<uint32_t>());
  });
}

int64_t tableAxisOf(const Graph& graph, const Node& lookup) {
  return normalizeAxis(lookup.traits().axis, graph.type(lookup.input(0)).rank()).value();
}

bool isTableLookup(const Graph& graph, const Node& node) {
  // Narrower rows are coordinates or biases, and a scale for each would save little.
  constexpr int64_t kNarrowestRow = 16;
  if (!node.is(OpKind::Gather) || !graph.constant(node.input(0)) ||
      !isFloat32(graph, node.input(0)))
    return false;
  const Shape& table = graph.shape(node.input(0));
  return elementCount(table) > 0 &&
         elementCount(table) >= kNarrowestRow * table[tableAxisOf(graph, node)];
}

WeightForm weightFormOf(const Graph& graph, const Node& node, const LayerScheme& scheme) {
  const std::optional<FilterLayout> layout = node.traits().filters;
  const int64_t channels = layout ? graph.shape(node.input(kWeightsInput))[layout->axis] : 1;
  return {.data = elementOf(scheme.activations),
          .weights = elementOf(scheme.weights),
          .channels = channels,
          .scales = scheme.scales == WeightScales::PerChannel ? channels : 1,
          .asymmetric = scheme.symmetry == WeightSymmetry::Asymmetric &&
                        isInteger(elementOf(scheme.weights))};
}

Result<QuantizedForm> quantizedFormOf(const Graph& graph, const Node& node,
                                      const LayerScheme& scheme, Target target) {
  if (node.is(OpKind::While))
    return fail(
        "Its activations stay float, since their rounding would add up from round to round.");
  if (node.is(OpKind::None))
    return fail("It stays float: Lowerdeck has no kernel for {}.", node.op.name());
  QuantizedForm form{.kind = node.kind(), .scheme = scheme};
  form.filters = node.traits().filters;
  if (form.filters) {
    TRY(checkFloatConstant(graph, node.input(kWeightsInput)));
    TRY(checkHasElements(graph, node.input(kWeightsInput)));
    TRY(checkFloatConstant(graph, node.input(form.filters->bias)));
    fallBack(graph, node, target, form);
  }
  if (form.hasIntegerActivations()) {
    TRY(completeIntegerForm(graph, node, target, form));
  } else if (form.scheme.weights != WeightType::Float && isTableLookup(graph, node)) {
    form.shrinksTable = true;
    form.scheme.packing.reset();
    form.scheme.symmetry = WeightSymmetry::Symmetric;
    if (form.scheme.weights == WeightType::Int4) form.scheme.weights = WeightType::Int8;
  } else if (form.scheme.weights == WeightType::Float || !hasFloatWeights(graph, node)) {
    return fail("It stays float, as the recipe asks.");
  } else if (form.scheme.weights != WeightType::Fp16) {
    TRY(checkKernel(graph, node, target, ElementType::Float32));
  }
  if (scheme.limits && !form.choosesRange()) {
    form.fallbacks.emplace_back("Its output has no range of its own, so the limits do not apply.");
    form.scheme.limits.reset();
  }
  return form;
}

std::vector<FloatNode> floatNodesOf(const Graph& graph, const SchemeRequest& request) {
  const std::unordered_map<NodeId, const Node*> divisors = findDivisorNodes(graph);
  const std::unordered_map<NodeId, const Node*> positions = findPositionNodes(graph);
  // An NPU has no floats, so there the divisors and the curves that they feed are int16.
  std::unordered_set<NodeId> wide;
  const LayerScheme int16 = request.schemeWith({.activations = ActivationType::Int16});
  for (const auto& [id, divider] : divisors) {
    if (request.target->hasNpu && request.schemeWith({}).activations != ActivationType::Float &&
        quantizedFormOf(graph, *divider, int16, request.target))
      wide.insert({id, divider->id});
  }
  std::unordered_map<ValueId, ActivationType> overridden;
  std::vector<FloatNode> nodes;
  for (const Node* node : graph.executionOrder()) {
    if (!computesInFloat(graph, *node)) continue;
    LayerOverride layer = request.overrideOf(node->id);
    if (!layer.activations && wide.contains(node->id) &&
        quantizedFormOf(graph, *node, int16, request.target))
      layer.activations = ActivationType::Int16;
    if (!layer.activations) layer.activations = typeMovedBy(graph, *node, overridden);
    const LayerScheme scheme = request.schemeWith(layer);
    const bool isOverridden = scheme.activations != request.schemeWith({}).activations;
    if (isOverridden) overridden[node->output()] = scheme.activations;
    const bool isLayer =
        hasFloatWeights(graph, *node) || node->traits().filters || isTableLookup(graph, *node);
    if (scheme.activations == ActivationType::Float && !isLayer && !isOverridden) continue;

    Result<QuantizedForm> form = quantizedFormOf(graph, *node, scheme, request.target);
    if (form && form->hasIntegerActivations() && divisors.contains(node->id) &&
        !wide.contains(node->id)) {
      form = fail("It stays float: {} would round small results to 0, and '{}' is infinite at 0.",
                  nameOf(form->activations()), divisors.at(node->id)->name);
    }
    if (form && form->hasIntegerActivations() && positions.contains(node->id))
      form = fail("It stays float: it computes positions or sizes for '{}'.",
                  positions.at(node->id)->name);
    nodes.push_back({node, std::move(form)});
  }
  return nodes;
}

}  // namespace lowerdeck
