// float -> node -> float  =>  float -> QUANTIZE -> integer node -> DEQUANTIZE -> float
// Where a DEQUANTIZE gave the input, the node reads the codes before it instead.
// With float activations only the weights change; float16 ones are read through a DEQUANTIZE.

#include "core/rules/quantize/quantize_node.h"

#include <map>
#include <ranges>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// Makes the quantized counterparts of a node's float operands.
class OperandQuantizer {
 public:
  OperandQuantizer(const Graph& graph, PatchBuilder& patch) : graph_(graph), patch_(patch) {}

  ValueId constant(ValueId id, ElementType element, const QuantParams& quant,
                   const std::string& role) {
    const Constant floats = graph_.constant(id);
    const auto compute = [=] { return quantize(floats.load(), element, quant); };
    const ValueId codes =
        patch_.constant(Constant::derived(element, floats.shape(), compute), role);
    markAsCodesOf(id, codes, element, quant);
    return codes;
  }

  ValueId activation(ValueId id, ElementType element, const QuantParams& quant) {
    ValueId source = codesBehind(graph_, id);
    if (source == ValueId::None) {
      source = id;
    } else {
      patch_.relyOn(*graph_.producer(id));
      if (isCoded(source, element, quant)) return source;
      ++requantized_;
    }
    if (const Node* shared = existingQuantize(source, element, quant)) {
      patch_.relyOn(*shared);
      return shared->output();
    }
    const ValueId codes = patch_.add(backendOf(graph_).operatorOf(OpKind::Quantize), {source});
    markAsCodesOf(id, codes, element, quant);
    patch_.setName(codes,
                   graph_.value(id).name + "." + (source == id ? nameOf(element) : "requantized"));
    return codes;
  }

  ValueId halved(ValueId id) {
    const ValueId halves =
        patch_.constant(graph_.constant(id).castTo(ElementType::Float16), "weight");
    const ValueId floats = patch_.add(backendOf(graph_).operatorOf(OpKind::Dequantize), {halves});
    for (const ValueId made : {halves, floats}) patch_.setDerivation(made, {id});
    return floats;
  }

  void markAsCodesOf(ValueId floats, ValueId codes, ElementType element, const QuantParams& quant) {
    patch_.setQuantization(codes, element, quant);
    patch_.setDerivation(codes, {floats});
  }

  int64_t requantized() const { return requantized_; }

 private:
  bool isCoded(ValueId id, ElementType element, const QuantParams& quant) const {
    return graph_.type(id).element == element && graph_.type(id).quant == quant;
  }

  const Node* existingQuantize(ValueId source, ElementType element,
                               const QuantParams& quant) const {
    // One that this pass added is among the last readers.
    for (const NodeId id : std::views::reverse(graph_.users(source))) {
      const Node& user = graph_.node(id);
      if (user.is(OpKind::Quantize) && isCoded(user.output(), element, quant)) return &user;
    }
    return nullptr;
  }

  const Graph& graph_;
  PatchBuilder& patch_;
  int64_t requantized_ = 0;
};

ValueIds quantizedInputsOf(const Graph& graph, const Node& node, const NodePlan& plan,
                           OperandQuantizer& operands) {
  ValueIds inputs = node.inputs;
  const ElementType element = plan.form.activations();
  std::map<ValueId, ValueId> done;  // A node may read one value twice.
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    ValueId& input = inputs[plan.form.dataInputs[i]];
    if (!done.contains(input)) {
      done[input] = graph.constant(input)
                        ? operands.constant(input, element, plan.inputs[i], "constant")
                        : operands.activation(input, element, plan.inputs[i]);
    }
    input = done[input];
  }
  const size_t weightsAt = plan.form.weightsInput();
  const WeightType weights = plan.form.scheme.weights;
  if (weights == WeightType::Fp16 && !plan.form.hasIntegerActivations()) {
    inputs[weightsAt] = operands.halved(inputs[weightsAt]);
  }
  if (!plan.filters) return inputs;
  inputs[weightsAt] =
      operands.constant(inputs[weightsAt], elementOf(weights), plan.filters->weights, "weight");
  if (const size_t bias = plan.form.filters->bias; node.hasInput(bias) && plan.filters->bias) {
    inputs[bias] = operands.constant(inputs[bias], plan.biasElement(), *plan.filters->bias, "bias");
  }
  return inputs;
}

Op quantizedOpOf(const Node& node, const NodePlan& plan) {
  const bool isDynamic = plan.filters && !plan.form.hasIntegerActivations();
  return isDynamic ? backendOf(node.op).withDynamicRange(node.op) : node.op;
}

// "channel 3", "channels 0, 3" or "17 channels"
std::string channelsText(const Ints& channels) {
  constexpr size_t kMostListed = 6;
  if (channels.size() > kMostListed) return countText(std::ssize(channels), "channel");
  return (channels.size() == 1 ? "channel " : "channels ") + listText(channels);
}

std::string filtersText(const NodePlan& plan) {
  const FilterScales& filters = *plan.filters;
  const auto [finest, coarsest] = std::ranges::minmax(filters.weights.scales);
  std::string text = filters.weights.scales.size() > 1
                         ? fmt::format("its {} weight scales run from {:.3g} to {:.3g}",
                                       filters.weights.scales.size(), finest, coarsest)
                         : fmt::format("its weights have scale {:.3g}", finest);
  if (!filters.weights.offsets.empty()) {
    text += ", each with an offset";
  } else if (plan.form.scheme.symmetry == WeightSymmetry::Asymmetric) {
    const auto [lowest, highest] = std::ranges::minmax(filters.weights.zeroPoints);
    text += lowest == highest ? fmt::format(", with zero point {}", lowest)
                              : fmt::format(", with zero points from {} to {}", lowest, highest);
  }
  if (!filters.dead.empty()) {
    text += fmt::format("; the weights of {} are all zero, so only the bias counts there",
                        channelsText(filters.dead));
  }
  if (!filters.widened.empty()) {
    text += fmt::format("; the scale of {} is widened so that bias and multiplier fit {}",
                        channelsText(filters.widened), nameOf(plan.biasElement()));
  }
  return text;
}

std::string codesText(const NodePlan& plan, int64_t requantized) {
  const QuantParams& quant = plan.output ? *plan.output : plan.inputs.front();
  const ScaleRule rule = plan.form.rule;
  std::string text = fmt::format("its {} scale {:.4g} and zero point {}",
                                 rule == ScaleRule::Own       ? "output has"
                                 : rule == ScaleRule::Fixed   ? "output has the kernel's fixed"
                                 : rule == ScaleRule::Follows ? "output keeps the input's"
                                 : rule == ScaleRule::Joins   ? "inputs and output share"
                                                              : "input has",
                                 quant.scale(), quant.zeroPoint());
  if (const std::optional<RealRange>& limits = plan.form.scheme.limits) {
    text += fmt::format(" for the given limits {:.4g} and {:.4g}", limits->min, limits->max);
  }
  if (plan.outputWidened) text += " (widened to keep the kernel's multiplier in range)";
  if (plan.filters) text += ", and " + filtersText(plan);
  if (requantized > 0)
    text += fmt::format(", which requantizes {}", countText(requantized, "input"));
  return text;
}

// Ends the sentence "'conv1' ...".
std::string outcomeText(const NodePlan& plan, int64_t requantized) {
  const std::string weights = nameOf(elementOf(plan.form.scheme.weights));
  if (const std::optional<Packing>& packing = plan.form.scheme.packing)
    return fmt::format("now has weights of {} bits: {}", packing->bits, filtersText(plan));
  if (!plan.form.hasIntegerActivations()) {
    return plan.filters ? fmt::format("now has {} weights, and quantizes its input as it runs: {}",
                                      weights, filtersText(plan))
                        : "now has float16 weights, which are widened to float32";
  }
  const std::string activations = nameOf(plan.form.activations());
  return fmt::format("is now {}{}: {}", activations,
                     plan.filters && weights != activations ? " with " + weights + " weights" : "",
                     codesText(plan, requantized));
}

// GATHER(floats)  =>  DEQUANTIZE(GATHER(codes)) * GATHER(scales)
// The kernel takes one scale only, so the codes have scale 1. They are the very bytes of a dense
// layer with the same weights, and a file stores those once.
Outcome quantizeTable(const Graph& graph, const Node& node, const QuantParams& quant) {
  PatchBuilder patch(graph, node);
  const Constant floats = graph.constant(node.input(0));
  const QuantParams unit{{1}, {0}};
  const auto compute = [=] { return quantize(floats.load(), ElementType::Int8, quant); };
  const ValueId table =
      patch.constant(Constant::derived(ElementType::Int8, floats.shape(), compute), "weight");
  patch.setQuantization(table, ElementType::Int8, unit);
  const ValueId codes = patch.addMover(node.op, {table, node.input(1)});
  Shape column(floats.shape().size(), 1);
  column[quant.axis] = floats.shape()[quant.axis];
  const ValueId scales =
      quant.perChannel()
          ? patch.add(node.op,
                      {patch.constant(Tensor::of(column, quant.scales), "scales"), node.input(1)})
          : patch.scalar(quant.scale());
  const ValueId rows = patch.add(backendOf(graph).operatorOf(OpKind::Dequantize), {codes});
  patch.replace(node.output(), patch.add(backendOf(graph).operatorOf(OpKind::Mul), {rows, scales}));
  return patch.finish(Claim::Lossy, "The table of '{}' is now int8, with {}.", node.name,
                      quant.perChannel() ? "a scale for each row" : "one scale");
}

}  // namespace

Outcome quantizeNode(const Graph& graph, const Node& node, const NodePlan& plan) {
  if (plan.form.shrinksTable && plan.filters)
    return quantizeTable(graph, node, plan.filters->weights);
  PatchBuilder patch(graph, node);
  OperandQuantizer operands(graph, patch);
  const ValueIds results =
      patch.rewriteMany(quantizedOpOf(node, plan), quantizedInputsOf(graph, node, plan, operands),
                        static_cast<int>(node.outputs.size()));
  const ElementType element = plan.form.activations();
  for (size_t i = 0; i < results.size(); ++i) {
    const ValueId old = node.outputs[i];
    ValueId result = results[i];
    if (plan.output) {
      operands.markAsCodesOf(old, result, element, *plan.output);
      // An output's float value stays in the file, beside its codes.
      patch.setName(result,
                    graph.value(old).name + (graph.isOutput(old) ? "." + nameOf(element) : ""));
      result = patch.add(backendOf(graph).operatorOf(OpKind::Dequantize), {result});
    }
    patch.replace(old, result);
  }
  std::vector<std::string> sentences = plan.form.fallbacks;
  sentences.insert(sentences.begin(),
                   fmt::format("'{}' {}.", node.name, outcomeText(plan, operands.requantized())));
  return patch.finish(Claim::Lossy, "{}", listText(sentences, " "));
}

}  // namespace lowerdeck
