#include "core/quant/plan.h"

#include <cmath>

#include "core/kernels/reference/softmax.h"
#include "core/ops/tfl/quantize.h"
#include "core/ops/tfl/softmax.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

// The most that one step of a kernel's sum may be worth, in output steps. HARD_SWISH needs less
// than 128 and LiteRT's default delegate less than 256; at 64, a finer output could show nothing
// more.
constexpr float kLargestMultiplier = 64;

// What one step of the kernel's result is worth before it is rescaled; 0 where no limit applies.
float innerStepOf(const NodePlan& plan, std::span<const float> magnitudes) {
  const float first = plan.inputs.front().scale();
  const float last = plan.inputs.back().scale();
  if (plan.form.filters) return first * std::ranges::max(magnitudes) / kLargestWeightCode;
  switch (plan.form.builtin) {
    case Builtin::Add:
    case Builtin::Sub:
    case Builtin::HardSwish:
      return std::max(first, last);
    case Builtin::Mul:
    case Builtin::BatchMatMul:
      return first * last;
    case Builtin::SquaredDifference:
      return std::max(first * first, last * last);
    default:
      return 0;
  }
}

class Planner {
 public:
  Planner(const Graph& graph, const Calibration& calibration)
      : graph_(graph), calibration_(calibration) {}

  // Call it from the last node to the first. An operator that joins values asks their producers
  // for its own range, where nothing else reads them, and so saves a requantization.
  void pushRangeBack(const Node& node, const Int8Form& form) {
    if (form.rule == ScaleRule::Joins) {
      wanted_.try_emplace(node.output(), joinedRangeOf(node, form));
    }
    const bool sharesScale = form.rule == ScaleRule::Joins || form.rule == ScaleRule::Follows;
    if (!sharesScale || !wanted_.contains(node.output())) return;
    const RealRange range = wanted_.at(node.output());
    for (const size_t index : form.dataInputs) {
      const ValueId input = node.input(index);
      if (graph_.useCount(input) == 1 && range.contains(rangeOf(input))) wanted_[input] = range;
    }
  }

  // Call it from the first node to the last.
  Result<NodePlan> plan(const Node& node, const Int8Form& form) {
    NodePlan plan{.form = form};
    for (const size_t index : form.dataInputs)
      plan.inputs.push_back(inputScaleOf(node, form, index));
    switch (form.rule) {
      case ScaleRule::Own:
        TRY(planRescaling(node, plan));
        break;
      case ScaleRule::Fixed:
        plan.output = fixedOutputOf(form.builtin);
        break;
      case ScaleRule::Follows:
      case ScaleRule::Joins:
        plan.output = sharedScaleOf(node, plan);
        std::ranges::fill(plan.inputs, *plan.output);
        break;
      case ScaleRule::None:
        return plan;
    }
    chosen_[node.output()] = *plan.output;
    return plan;
  }

 private:
  RealRange rangeOf(ValueId id) const {
    if (const Constant constant = graph_.constant(id)) {
      const Summary summary = summarize(constant.load().data<float>());
      return summary.finite > 0 ? RealRange{summary.min, summary.max} : RealRange{};
    }
    const ActivationStatistics* statistics = calibration_.find(id);
    CHECK(statistics != nullptr);
    return {statistics->min, statistics->max};
  }

  // Constants count only as far as they reach the output: the bound of a MINIMUM may be huge.
  RealRange joinedRangeOf(const Node& node, const Int8Form& form) const {
    RealRange range = rangeOf(node.output());
    for (const size_t index : form.dataInputs) {
      if (!graph_.constant(node.input(index))) range = range.joined(rangeOf(node.input(index)));
    }
    return range;
  }

  // The scale that the model itself gives a value, by a DEQUANTIZE before it or a QUANTIZE after.
  std::optional<QuantParams> givenScaleOf(ValueId id) const {
    if (const ValueId codes = codesBehind(graph_, id); codes != ValueId::None) {
      return graph_.type(codes).quant;
    }
    const Node* user = graph_.soleUser(id);
    if (!user || !user->as<tfl::Quantize>()) return std::nullopt;
    const TensorType& type = graph_.type(user->output());
    const bool suits = type.element == ElementType::Int8 && type.quant && !type.quant->perChannel();
    return suits ? type.quant : std::nullopt;
  }

  QuantParams scaleOf(ValueId id) const {
    if (chosen_.contains(id)) return chosen_.at(id);
    if (const std::optional<QuantParams> given = givenScaleOf(id)) return *given;
    return asymmetricInt8(wanted_.contains(id) ? wanted_.at(id) : rangeOf(id));
  }

  QuantParams inputScaleOf(const Node& node, const Int8Form& form, size_t index) const {
    const ValueId input = node.input(index);
    if (form.builtin == Builtin::BatchMatMul && graph_.constant(input)) {
      return symmetricInt8(rangeOf(input));
    }
    QuantParams quant = scaleOf(input);
    if (const auto* softmax = node.as<tfl::Softmax>()) {
      const float finest = std::ldexp(1 / softmax->beta, 1 - kernels::reference::kSoftmaxBits);
      quant.scales[0] = std::max(quant.scale(), finest);
    }
    return quant;
  }

  QuantParams sharedScaleOf(const Node& node, const NodePlan& plan) const {
    const QuantParams& first = plan.inputs.front();
    const bool agree = std::ranges::count(plan.inputs, first) == std::ssize(plan.inputs);
    return plan.form.rule == ScaleRule::Follows || agree ? first : scaleOf(node.output());
  }

  Result<void> planRescaling(const Node& node, NodePlan& plan) const {
    const std::optional<device::FilterLayout>& layout = plan.form.filters;
    std::vector<float> magnitudes;
    std::vector<float> bias;
    if (layout) {
      const Tensor filters = graph_.constant(node.input(device::FilterLayout::kFilters)).load();
      const Constant biasConstant = graph_.constant(node.input(layout->bias));
      if (biasConstant) bias = biasConstant.load().toFloats();
      if (summarize(filters.data<float>()).notFinite + summarize(bias).notFinite > 0) {
        return fail("It stays float: some of its weights are NaN or infinite.");
      }
      magnitudes = largestMagnitudes(filters, layout->axis);
    }

    plan.output = scaleOf(node.output());
    const float finest = innerStepOf(plan, magnitudes) / kLargestMultiplier;
    plan.outputWidened = plan.output->scale() < finest;
    if (plan.outputWidened) plan.output->scales[0] = finest;
    if (layout) {
      plan.filters = filterScalesOf(magnitudes, bias, layout->axis, plan.inputs.front().scale(),
                                    plan.output->scale());
    }
    return {};
  }

  const Graph& graph_;
  const Calibration& calibration_;
  std::unordered_map<ValueId, RealRange> wanted_;
  std::unordered_map<ValueId, QuantParams> chosen_;  // For the outputs of int8 nodes.
};

}  // namespace

QuantizationPlan planInt8(const Graph& graph, const Calibration& calibration, Target target) {
  const std::vector<FloatNode> nodes = floatNodesOf(graph, target);
  Planner planner(graph, calibration);
  for (auto entry = nodes.rbegin(); entry != nodes.rend(); ++entry) {
    if (entry->form) planner.pushRangeBack(*entry->node, *entry->form);
  }
  QuantizationPlan plan;
  for (const auto& [node, form] : nodes) {
    plan.emplace(node->id, form ? planner.plan(*node, *form) : Failure(form.error()));
  }
  return plan;
}

}  // namespace lowerdeck
