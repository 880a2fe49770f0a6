// float -> node -> float  =>  float -> QUANTIZE -> int8 node -> DEQUANTIZE -> float
// Where a DEQUANTIZE gave the input, the node reads the codes before it instead.

#include "core/rules/quantize/quantize_node.h"

#include <map>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/tfl/quantize.h"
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

  ValueId activation(ValueId id, const QuantParams& quant) {
    ValueId source = codesBehind(graph_, id);
    if (source == ValueId::None) {
      source = id;
    } else {
      patch_.relyOn(*graph_.producer(id));
      if (isCoded(source, quant)) return source;
      ++requantized_;
    }
    if (const Node* shared = existingQuantize(source, quant)) {
      patch_.relyOn(*shared);
      return shared->output();
    }
    const ValueId codes = patch_.add(tfl::Quantize{}, {source});
    markAsCodesOf(id, codes, ElementType::Int8, quant);
    patch_.setName(codes, graph_.value(id).name + (source == id ? ".int8" : ".requantized"));
    return codes;
  }

  void markAsCodesOf(ValueId floats, ValueId codes, ElementType element, const QuantParams& quant) {
    patch_.setQuantization(codes, element, quant);
    patch_.setDerivation(codes, {floats});
  }

  int64_t requantized() const { return requantized_; }

 private:
  bool isCoded(ValueId id, const QuantParams& quant) const {
    return graph_.type(id).element == ElementType::Int8 && graph_.type(id).quant == quant;
  }

  const Node* existingQuantize(ValueId source, const QuantParams& quant) const {
    for (const NodeId id : graph_.users(source)) {
      const Node& user = graph_.node(id);
      if (user.as<tfl::Quantize>() && isCoded(user.output(), quant)) return &user;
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
  std::map<ValueId, ValueId> done;  // A node may read one value twice.
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    ValueId& input = inputs[plan.form.dataInputs[i]];
    if (!done.contains(input)) {
      done[input] = graph.constant(input)
                        ? operands.constant(input, ElementType::Int8, plan.inputs[i], "constant")
                        : operands.activation(input, plan.inputs[i]);
    }
    input = done[input];
  }
  if (!plan.filters) return inputs;
  ValueId& filters = inputs[device::FilterLayout::kFilters];
  filters = operands.constant(filters, ElementType::Int8, plan.filters->weights, "weight");
  if (const size_t bias = plan.form.filters->bias; node.hasInput(bias)) {
    inputs[bias] = operands.constant(inputs[bias], ElementType::Int32, plan.filters->bias, "bias");
  }
  return inputs;
}

// "channel 3", "channels 0, 3" or "17 channels"
std::string channelsText(const Ints& channels) {
  constexpr size_t kMostListed = 6;
  if (channels.size() > kMostListed) return countText(std::ssize(channels), "channel");
  return (channels.size() == 1 ? "channel " : "channels ") + listText(channels);
}

std::string filtersText(const FilterScales& filters) {
  const auto [finest, coarsest] = std::ranges::minmax(filters.weights.scales);
  std::string text = filters.weights.perChannel()
                         ? fmt::format(", and its {} weight scales run from {:.3g} to {:.3g}",
                                       filters.weights.scales.size(), finest, coarsest)
                         : fmt::format(", and its weights have scale {:.3g}", finest);
  if (!filters.dead.empty()) {
    text += fmt::format("; the weights of {} are all zero, so only the bias counts there",
                        channelsText(filters.dead));
  }
  if (!filters.widened.empty()) {
    text += fmt::format("; the scale of {} is widened so that bias and multiplier fit int32",
                        channelsText(filters.widened));
  }
  return text;
}

std::string scalesText(const NodePlan& plan, int64_t requantized) {
  const QuantParams& quant = plan.output ? *plan.output : plan.inputs.front();
  const ScaleRule rule = plan.form.rule;
  std::string text = fmt::format("its {} scale {:.4g} and zero point {}",
                                 rule == ScaleRule::Own       ? "output has"
                                 : rule == ScaleRule::Fixed   ? "output has the kernel's fixed"
                                 : rule == ScaleRule::Follows ? "output keeps the input's"
                                 : rule == ScaleRule::Joins   ? "inputs and output share"
                                                              : "input has",
                                 quant.scale(), quant.zeroPoint());
  if (plan.outputWidened) text += " (widened to keep the kernel's multiplier in range)";
  if (plan.filters) text += filtersText(*plan.filters);
  if (requantized > 0)
    text += fmt::format(", which requantizes {}", countText(requantized, "input"));
  return text;
}

}  // namespace

Outcome quantizeNode(const Graph& graph, const Node& node, const NodePlan& plan) {
  PatchBuilder patch(graph, node);
  OperandQuantizer operands(graph, patch);
  const ValueId old = node.output();
  const ValueId result = patch.rewrite(node.op, quantizedInputsOf(graph, node, plan, operands));
  if (plan.output) {
    operands.markAsCodesOf(old, result, ElementType::Int8, *plan.output);
    // An output's float value stays in the file, beside its codes.
    patch.setName(result, graph.value(old).name + (graph.isOutput(old) ? ".int8" : ""));
    patch.replace(old, patch.add(tfl::Dequantize{}, {result}));
  } else {
    patch.replace(old, result);
  }
  return patch.finish(Claim::Lossy, "'{}' is now int8: {}.", node.name,
                      scalesText(plan, operands.requantized()));
}

}  // namespace lowerdeck
