#include "core/quant/plan.h"

#include <cmath>
#include <map>
#include <set>

#include "core/kernels/reference/softmax.h"
#include "core/measure/visible_range.h"
#include "core/quant/packed_weights.h"
#include "core/quant/ranges.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// The most that one step of a kernel's sum may be worth, in output steps. HARD_SWISH needs less
// than 128 and LiteRT's default delegate less than 256; at 64, a finer output could show nothing
// more.
constexpr float kLargestMultiplier = 64;
constexpr float kLargestFloat16 = 65504;
constexpr float kLargestRange = 1e36F;  // Only sentinels and infinities are larger.

// A layer's float weights, as far as their scales depend on them.
struct FloatFilters {
  Tensor weights;
  std::vector<RealRange> ranges;
  std::vector<float> bias;
  FilterFormat format;
};

Result<FloatFilters> floatFiltersOf(const Graph& graph, const Node& node,
                                    const QuantizedForm& form) {
  const Tensor weights = graph.constant(node.input(form.weightsInput())).load();
  const Constant bias = form.filters ? graph.constant(node.input(form.filters->bias)) : Constant();
  const int64_t axis = form.filters ? form.filters->axis : tableAxisOf(graph, node);
  FloatFilters filters{
      weights,
      channelRanges(weights, axis),
      bias ? bias.load().toFloats() : std::vector<float>(),
      {elementOf(form.scheme.weights), form.scheme.scales, form.scheme.symmetry, axis}};
  if (summarize(weights.data<float>()).notFinite + summarize(filters.bias).notFinite > 0) {
    return fail("It stays float: some of its weights are NaN or infinite.");
  }
  return filters;
}

// As weights that were trained for symmetric codes do.
bool fitSymmetricCodes(const FloatFilters& filters) {
  constexpr double kExactDb = 100;
  FilterFormat format = filters.format;
  format.symmetry = WeightSymmetry::Symmetric;
  const QuantParams quant = filterScalesOf(filters.ranges, {}, format, std::nullopt).weights;
  const Tensor coded = dequantize(quantize(filters.weights, format.element, quant), quant);
  return difference(filters.weights.data<float>(), coded.data<float>()).sqnrDb() > kExactDb;
}

Result<NodePlan> planWeightsOnly(const Graph& graph, const Node& node, const QuantizedForm& form) {
  if (form.scheme.weights != WeightType::Fp16) {
    const FloatFilters filters = TRY(floatFiltersOf(graph, node, form));
    if (form.scheme.packing) {
      return NodePlan{.form = form,
                      .filters = FilterScales{
                          packedCodesFor(filters.weights, filters.format.axis, form.scheme)}};
    }
    return NodePlan{.form = form,
                    .filters = filterScalesOf(filters.ranges, {}, filters.format, std::nullopt)};
  }
  const Tensor weights = graph.constant(node.input(form.weightsInput())).load();
  const float largest = summarize(weights.data<float>()).largestMagnitude();
  if (largest > kLargestFloat16) {
    return fail("It stays float: its weights reach {:.4g}, and float16 ends at {}.", largest,
                kLargestFloat16);
  }
  return NodePlan{.form = form};
}

// What one step of the kernel's result is worth before it is rescaled; 0 where no limit applies.
float innerStepOf(const NodePlan& plan, const std::optional<FloatFilters>& filters) {
  const float first = plan.inputs.front().scale();
  const float last = plan.inputs.back().scale();
  if (filters) {
    const RealRange range = joinedRange(filters->ranges);
    return range == RealRange() ? 0 : first * filters->format.codesFor(range).scale();
  }
  switch (plan.form.kind) {
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::HardSwish:
      return std::max(first, last);
    case OpKind::Mul:
    case OpKind::MatMul:
      return first * last;
    case OpKind::SquaredDifference:
      return std::max(first * first, last * last);
    default:
      return 0;
  }
}

class Planner {
 public:
  Planner(const Graph& graph, const SchemeRequest& request, const Calibration& calibration,
          const std::vector<FloatNode>& nodes)
      : graph_(graph), request_(request), calibration_(calibration) {
    for (const auto& [node, form] : nodes) {
      if (form && form->activations() == ElementType::Int8) int8Nodes_.insert(node->id);
    }
  }

  // Call it from the last node to the first. An operator that joins values asks their producers
  // for its own range, where nothing else reads them, and so saves a requantization.
  void pushRangeBack(const Node& node, const QuantizedForm& form) {
    const Coded output{node.output(), form.activations()};
    if (needsSymmetricFactor(form)) symmetric_.insert(node.input(1));
    if (form.rule == ScaleRule::Follows && symmetric_.contains(node.output())) {
      symmetric_.insert(node.input(form.dataInputs.front()));
    }
    if (form.scheme.limits) {
      wanted_[output] = *form.scheme.limits;
    } else if (form.rule == ScaleRule::Joins) {
      wanted_.try_emplace(output, joinedRangeOf(node, form));
    }
    const bool sharesScale = form.rule == ScaleRule::Joins || form.rule == ScaleRule::Follows;
    if (!sharesScale || !wanted_.contains(output)) return;
    const RealRange range = wanted_.at(output);
    for (const size_t index : form.dataInputs) {
      const Coded input{node.input(index), form.activations()};
      if (graph_.useCount(input.first) == 1 && range.contains(chosenRangeOf(input))) {
        wanted_[input] = range;
      }
    }
  }

  // Call it from the first node to the last.
  Result<NodePlan> plan(const Node& node, const QuantizedForm& form) {
    if (!form.hasIntegerActivations()) return planWeightsOnly(graph_, node, form);
    TRY(checkRanges(node, form));
    NodePlan plan{.form = form};
    for (const size_t index : form.dataInputs) {
      plan.inputs.push_back(inputScaleOf(node, form, index));
    }
    switch (form.rule) {
      case ScaleRule::Own:
        TRY(planRescaling(node, plan));
        break;
      case ScaleRule::Fixed:
        plan.output = backendOf(node.op).fixedOutputOf(node.op, form.activations());
        break;
      case ScaleRule::Follows:
      case ScaleRule::Joins:
        plan.output = sharedScaleOf(node, plan);
        std::ranges::fill(plan.inputs, *plan.output);
        break;
      case ScaleRule::None:
        return plan;
    }
    for (const ValueId output : node.outputs) chosen_[{output, form.activations()}] = *plan.output;
    return plan;
  }

 private:
  // A value as int8 or as int16. One at a border between the two has a scale for each.
  using Coded = std::pair<ValueId, ElementType>;

  bool needsSymmetricFactor(const QuantizedForm& form) const {
    return request_.target->wantsSymmetricFactor && form.kind == OpKind::MatMul &&
           form.activations() == ElementType::Int8;
  }

  // The bound of a MINIMUM or the filler of a PADV2 may be huge, since it never sets a range.
  Result<void> checkRanges(const Node& node, const QuantizedForm& form) const {
    ValueIds values;
    if (form.rule != ScaleRule::Follows) values.push_back(node.output());
    for (const size_t index : form.dataInputs) {
      const ValueId id = node.input(index);
      if (chosen_.contains({id, form.activations()})) continue;
      if (form.rule == ScaleRule::Own || !graph_.constant(id)) values.push_back(id);
    }
    for (const ValueId id : values) {
      if (graph_.type(id).element != ElementType::Float32) continue;
      if (!graph_.constant(id) && !request_.knownRanges.contains(id) && !calibration_.find(id))
        return fail("It stays float: '{}' was empty in every calibration sample.",
                    graph_.value(id).name);
      const RealRange range = chosenRangeOf({id, form.activations()});
      if (const float reach = std::max(-range.min, range.max); reach > kLargestRange) {
        return fail("It stays float: '{}' reaches {:.3g}, which no integer range holds.",
                    graph_.value(id).name, reach);
      }
    }
    return {};
  }

  // By the settings of the node that gives it.
  RealRange chosenRangeOf(Coded value) const {
    const auto [id, element] = value;
    if (request_.knownRanges.contains(id)) return request_.knownRanges.at(id);
    if (const Constant constant = graph_.constant(id)) {
      const Summary summary = summarize(constant.load().data<float>());
      return summary.finite > 0 ? RealRange{summary.min, summary.max} : RealRange{};
    }
    // Each of a value's readers asks, and the answer looks at all of them.
    if (!calibrated_.contains(value)) calibrated_[value] = calibratedRangeOf(id, element);
    return calibrated_.at(value);
  }

  RealRange calibratedRangeOf(ValueId id, ElementType element) const {
    const Node* producer = graph_.producer(id);
    const LayerOverride& layer = request_.overrideOf(producer ? producer->id : NodeId::None);
    const ActivationStatistics* statistics = calibration_.find(id);
    if (!statistics) return {};  // See checkRanges().
    const RangeMethod method = layer.ranges.value_or(request_.options.ranges);
    const RealRange range =
        chooseRange(*statistics, method, rangeOf(element).max - rangeOf(element).min,
                    request_.options.percentile);
    return withFixes({id, element},
                     method == RangeMethod::Auto ? narrowedForReaders(id, range) : range);
  }

  RealRange withFixes(Coded value, RealRange range) const {
    const auto [id, element] = value;
    const FixRequest& fixes = request_.fixes;
    if (element == ElementType::Int16) {
      return fixes.widened.contains(id) ? RealRange{2 * range.min, 2 * range.max} : range;
    }
    if (!fixes.int8Ranges.contains(id)) return range;
    const auto [kind, given] = fixes.int8Ranges.at(id);
    if (kind == FixKind::SearchRange || kind == FixKind::WidenRange) return given;
    return {std::clamp(range.min, given.min, given.max),
            std::clamp(range.max, given.min, given.max)};
  }

  // Codes are wasted on values that the next operators cannot tell apart.
  RealRange narrowedForReaders(ValueId id, RealRange range) const {
    const auto isInt8 = [&](NodeId reader) { return int8Nodes_.contains(reader); };
    if (!std::ranges::all_of(graph_.users(id), isInt8)) return range;
    const auto [low, high] = visibleRangeOf(graph_, id);
    return {std::clamp(range.min, low, high), std::clamp(range.max, low, high)};
  }

  // Constants count only as far as they reach the output: the bound of a MINIMUM may be huge.
  RealRange joinedRangeOf(const Node& node, const QuantizedForm& form) const {
    RealRange range = chosenRangeOf({node.output(), form.activations()});
    for (const size_t index : form.dataInputs) {
      if (graph_.constant(node.input(index))) continue;
      range = range.joined(chosenRangeOf({node.input(index), form.activations()}));
    }
    return range;
  }

  // The scale that the model itself gives a value, by a DEQUANTIZE before it or a QUANTIZE after.
  std::optional<QuantParams> givenScaleOf(Coded value) const {
    ValueId codes = codesBehind(graph_, value.first);
    const Node* user = graph_.soleUser(value.first);
    if (codes == ValueId::None && user && user->is(OpKind::Quantize)) codes = user->output();
    if (codes == ValueId::None) return std::nullopt;
    const TensorType& type = graph_.type(codes);
    return type.element == value.second && holdsActivationCodes(type) ? type.quant : std::nullopt;
  }

  QuantParams scaleOf(Coded value) const {
    if (chosen_.contains(value)) return chosen_.at(value);
    if (const std::optional<QuantParams> given = givenScaleOf(value)) return *given;
    if (symmetric_.contains(value.first)) {
      // Not at the price of more than a third of the codes.
      const RealRange range = chosenRangeOf(value);
      if (3 * std::min(-range.min, range.max) >= std::max(-range.min, range.max))
        return symmetricCodes(range, value.second);
    }
    return activationCodes(wanted_.contains(value) ? wanted_.at(value) : chosenRangeOf(value),
                           value.second);
  }

  QuantParams outputScaleOf(const Node& node, const QuantizedForm& form) const {
    return form.scheme.limits ? activationCodes(*form.scheme.limits, form.activations())
                              : scaleOf({node.output(), form.activations()});
  }

  QuantParams inputScaleOf(const Node& node, const QuantizedForm& form, size_t index) const {
    const Coded input{node.input(index), form.activations()};
    if (form.kind == OpKind::MatMul && graph_.constant(input.first)) {
      return symmetricCodes(chosenRangeOf(input), input.second);
    }
    QuantParams quant = scaleOf(input);
    if (node.is(OpKind::Softmax)) {
      const float finest = std::ldexp(1 / node.traits().beta, 1 - kernels::reference::kSoftmaxBits);
      quant.scales[0] = std::max(quant.scale(), finest);
    }
    return quant;
  }

  QuantParams sharedScaleOf(const Node& node, const NodePlan& plan) const {
    const QuantParams& first = plan.inputs.front();
    const bool agree = std::ranges::count(plan.inputs, first) == std::ssize(plan.inputs);
    const bool follows =
        plan.form.rule == ScaleRule::Follows || (agree && !plan.form.scheme.limits);
    return follows ? first : outputScaleOf(node, plan.form);
  }

  Result<void> planRescaling(const Node& node, NodePlan& plan) const {
    std::optional<FloatFilters> filters;
    if (plan.form.filters) {
      filters = TRY(floatFiltersOf(graph_, node, plan.form));
      const bool isAsked = request_.options.symmetry || request_.overrideOf(node.id).symmetry;
      if (!isAsked && filters->format.symmetry == WeightSymmetry::Asymmetric &&
          fitSymmetricCodes(*filters)) {
        plan.form.scheme.symmetry = filters->format.symmetry = WeightSymmetry::Symmetric;
        plan.form.fallbacks.emplace_back(
            "The weights fit symmetric codes exactly, so they get those.");
      }
    }
    plan.output = outputScaleOf(node, plan.form);
    const float finest = innerStepOf(plan, filters) / kLargestMultiplier;
    plan.outputWidened = plan.output->scale() < finest;
    if (plan.outputWidened) plan.output->scales[0] = finest;
    if (filters) {
      const LayerScales layer{plan.inputs.front().scale(), plan.output->scale(),
                              plan.biasElement()};
      plan.filters = filterScalesOf(filters->ranges, filters->bias, filters->format, layer);
    }
    return {};
  }

  const Graph& graph_;
  const SchemeRequest& request_;
  const Calibration& calibration_;
  std::set<NodeId> int8Nodes_;
  // On their way to a product that wants them so. None is rounded a second time for that.
  std::set<ValueId> symmetric_;
  mutable std::map<Coded, RealRange> calibrated_;
  std::map<Coded, RealRange> wanted_;
  std::map<Coded, QuantParams> chosen_;  // For the outputs of integer nodes.
};

}  // namespace

QuantizationPlan planQuantization(const Graph& graph, const SchemeRequest& request,
                                  const Calibration& calibration) {
  const std::vector<FloatNode> nodes = floatNodesOf(graph, request);
  Planner planner(graph, request, calibration, nodes);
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
