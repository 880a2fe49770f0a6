#include "core/rules/lower/given_scales.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/graph/patch_builder.h"
#include "core/ops/tfl/quantize.h"
#include "core/ops/tfl/resize.h"
#include "core/ops/tfl/support.h"
#include "core/quant/int8_form.h"
#include "core/run/device/registry.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::lowering {
namespace {

using tfl::Builtin;

bool holdsRealNumbers(const Graph& graph, ValueId id) {
  return id != ValueId::None && graph.type(id).realElement() == ElementType::Float32;
}

// The inputs and outputs that are numbers and not indices, without filters and bias.
ValueIds activationsOf(const Graph& graph, const Node& node) {
  const auto filters = device::filterLayoutOf(node.op);
  ValueIds ids = filters ? ValueIds{node.input(filters->data)} : node.inputs;
  ids.insert(ids.end(), node.outputs.begin(), node.outputs.end());
  std::erase_if(ids, [&](ValueId id) { return !holdsRealNumbers(graph, id); });
  return ids;
}

bool isSymmetric(const TensorType& type, ElementType element) {
  return type.element == element && type.quant &&
         std::ranges::all_of(type.quant->zeroPoints, [](int64_t point) { return point == 0; });
}

Result<void> checkGivenFilters(const Graph& graph, const Node& node,
                               const device::FilterLayout& layout) {
  const Value& weights = graph.value(node.input(device::FilterLayout::kFilters));
  if (!weights.constant || !isSymmetric(weights.type, ElementType::Int8) ||
      (weights.type.quant->perChannel() && weights.type.quant->axis != layout.axis)) {
    return fail("its weights are not constant int8 with zero point 0 and a scale for each filter");
  }
  // The kernels add the bias's codes to their sums without reading its scale.
  const TensorType& bias = graph.type(node.input(layout.bias));
  const float dataScale = graph.type(node.input(layout.data)).quant->scale();
  bool fits = isSymmetric(bias, ElementType::Int32);
  for (int64_t channel = 0; fits && channel < elementCount(bias.shape); ++channel) {
    const float product = dataScale * weights.type.quant->scale(channel);
    fits = std::abs(bias.quant->scale(channel) - product) <= 1e-5F * product;
  }
  if (!fits) return fail("its bias is not int32 with the input's scale times the weights'");
  return {};
}

// An error ends the sentence "It computes in float, since ...".
Result<void> checkIntegerKernel(const Graph& graph, const Node& node, Builtin builtin,
                                Target target) {
  if (!tfl::hasInt8Kernel(target, builtin) || !device::runsInt8(builtin)) {
    return fail("there is no int8 kernel for {}", tfl::nameOf(builtin));
  }
  for (const ValueId id : activationsOf(graph, node)) {
    const Value& value = graph.value(id);
    if (!value.type.quant) return fail("the model gives '{}' no scale", value.name);
    if (value.type.element != ElementType::Int8 || value.type.quant->perChannel()) {
      return fail("'{}' is not int8 with one scale", value.name);
    }
  }
  const auto filters = device::filterLayoutOf(node.op);
  return filters ? checkGivenFilters(graph, node, *filters) : Result<void>{};
}

ValueId addRealNumbers(PatchBuilder& patch, const Value& codes) {
  ValueId numbers = ValueId::None;
  if (codes.constant) {
    numbers = patch.constant(Constant::derived(ElementType::Float32, codes.type.shape, [codes] {
      return realValues(codes.constant.load(), codes.type);
    }));
    patch.setName(numbers, codes.name);
  } else {
    numbers = patch.add(tfl::Dequantize{}, {codes.id});
  }
  patch.setDerivation(numbers, {codes.id});
  return numbers;
}

ValueId addCodesLike(PatchBuilder& patch, ValueId from, ValueId model) {
  const ValueId codes = patch.add(tfl::Quantize{}, {from});
  patch.setQuantizationLike(codes, model);
  return codes;
}

Outcome computeInFloat(const Graph& graph, const Node& node, const std::string& why) {
  PatchBuilder patch(graph, node);
  std::map<ValueId, ValueId> numbers;
  ValueIds inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (input == ValueId::None || !graph.type(input).quant) continue;
    if (!numbers.contains(input)) numbers[input] = addRealNumbers(patch, graph.value(input));
    input = numbers[input];
  }
  const ValueIds results =
      patch.rewriteMany(node.op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    const ValueId old = node.outputs[i];
    patch.replace(old, graph.type(old).quant ? addCodesLike(patch, results[i], old) : results[i]);
  }
  return patch.finish(Claim::Rounding, "'{}' computes in float, since {}.", node.name, why);
}

// The kernel gives its output the scale `given`.
Outcome rescaleOutput(const Graph& graph, const Node& node, const QuantParams& given) {
  const QuantParams& wanted = *graph.type(node.output()).quant;
  if (given == wanted) return noMatch();
  PatchBuilder patch(graph, node);
  const ValueId result = patch.rewrite(node.op, node.inputs);
  patch.setQuantization(result, ElementType::Int8, given);
  patch.replace(node.output(), addCodesLike(patch, result, node.output()));
  // What only moves its input's codes is not rounded a second time.
  const bool onlyMoves =
      graph.describe(node).category == OpCategory::Movement && !node.as<tfl::Resize>();
  return patch.finish(onlyMoves ? Claim::Exact : Claim::Lossy,
                      "The kernel of '{}' gives scale {:.4g} and zero point {}, so a QUANTIZE "
                      "follows for the model's {:.4g} and {}.",
                      node.name, given.scale(), given.zeroPoint(), wanted.scale(),
                      wanted.zeroPoint());
}

Outcome rescaleInputs(const Graph& graph, const Node& node) {
  const QuantParams& wanted = *graph.type(node.output()).quant;
  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  int64_t rescaled = 0;
  for (ValueId& input : inputs) {
    if (!holdsRealNumbers(graph, input) || graph.type(input).quant == wanted) continue;
    input = addCodesLike(patch, input, node.output());
    ++rescaled;
  }
  if (rescaled == 0) return noMatch();
  patch.replace(node.output(), patch.rewrite(node.op, inputs));
  return patch.finish(Claim::Exact,
                      "'{}' does not rescale, so QUANTIZE brings {} of its inputs to its output's "
                      "scale {:.4g} and zero point {}.",
                      node.name, rescaled, wanted.scale(), wanted.zeroPoint());
}

}  // namespace

Outcome matchGivenScales(const Graph& graph, const Node& node, Target target) {
  const std::optional<Builtin> builtin = tfl::builtinOf(node.op);
  if (!builtin || builtin == Builtin::Quantize || builtin == Builtin::Dequantize) return noMatch();
  const auto isCoded = [&](ValueId id) { return graph.type(id).quant.has_value(); };
  if (std::ranges::none_of(node.reads(), isCoded) && std::ranges::none_of(node.outputs, isCoded)) {
    return noMatch();
  }
  if (const Result<void> integer = checkIntegerKernel(graph, node, *builtin, target); !integer) {
    return computeInFloat(graph, node, integer.error().message);
  }
  switch (scaleRuleOf(graph, node, *builtin)) {
    case ScaleRule::Fixed:
      return rescaleOutput(graph, node, fixedOutputOf(*builtin));
    case ScaleRule::Follows:
      return rescaleOutput(graph, node, *graph.type(node.input(0)).quant);
    case ScaleRule::Joins:
      return rescaleInputs(graph, node);
    default:
      return noMatch();
  }
}

}  // namespace lowerdeck::lowering
