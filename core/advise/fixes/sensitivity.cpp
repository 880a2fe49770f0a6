#include "core/advise/fixes/sensitivity.h"

#include <algorithm>
#include <cmath>

#include "core/quant/filter_channels.h"
#include "core/quant/node_cost.h"
#include "core/rewrite/lineage.h"
#include "core/rules/fixes/revision.h"
#include "core/rules/passes.h"
#include "core/rules/quantize/quantize.h"
#include "core/run/last_uses.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// Multiply-adds, or what else takes as long, for one call of measure().
constexpr double kWorkBudget = 6e10;

Tensor roundedTo(const QuantParams& int8, const Tensor& tensor, const TensorType& type) {
  return storedValues(dequantize(quantize(realValues(tensor, type), ElementType::Int8, int8), int8),
                      type);
}

}  // namespace

SensitivityAnalysis::SensitivityAnalysis(Graph floatGraph, Graph graph)
    : floatGraph_(std::move(floatGraph)),
      graph_(std::move(graph)),
      order_(graph_.executionOrder()),
      reader_(floatGraph_),
      lastUses_(lastUsesIn(graph_, order_, reader_.valuesIn(graph_))) {}

Result<SensitivityAnalysis> SensitivityAnalysis::create(const Conversion& conversion,
                                                        const Task& task) {
  SchemeRequest request{.precision = Precision::Int16, .options = {.ranges = RangeMethod::MinMax}};
  if (conversion.schemes.target->packsWeights)
    request = {
        Precision::Dynamic, conversion.schemes.target, {.symmetry = WeightSymmetry::Symmetric}};
  request.knownRanges = conversion.schemes.knownRanges;
  for (const auto& [id, layer] : conversion.schemes.overrides) {
    if (layer.activations == ActivationType::Float)
      request.overrides[id].activations = layer.activations;
  }
  for (const auto& [id, statistics] : conversion.calibration->values) {
    request.fixes.widened.insert(id);
  }
  Timeline timeline(conversion.floatGraph);
  Rewriter rewriter(timeline, kQuantizePass, task);
  TRY(quantize(rewriter, *conversion.calibration, request));
  SensitivityAnalysis model(conversion.floatGraph, timeline.result());
  ValueIds values = computedValuesOf(model.graph_);
  std::ranges::copy(outputValuesOf(model.graph_), std::back_inserter(values));
  model.engine_ = TRY(deviceEngine(model.graph_, values, {}));
  return model;
}

int64_t SensitivityAnalysis::affordableSamples(int64_t perturbations, int64_t most) const {
  const double work = workOf(graph_) * static_cast<double>(perturbations + 1) / 2;
  return static_cast<int64_t>(std::clamp(kWorkBudget / work, 2.0, static_cast<double>(most)));
}

Result<std::vector<std::vector<double>>> SensitivityAnalysis::measure(
    std::span<const Perturbation> perturbations, const SampleSet& samples, int64_t mostSamples,
    const Task& task) const {
  const int64_t count = std::ssize(perturbations);
  const int64_t runs = std::min(samples.size(), affordableSamples(count, mostSamples));
  std::vector<std::vector<std::vector<Difference>>> found(count);  // By sample and output.
  for (int64_t run = 0; run < runs && count > 0; ++run) {
    const Captured baseline = TRY(engine_.capture(TRY(samples.load(run * samples.size() / runs))));
    const Readouts expected = reader_.read(graph_, [&](ValueId id) { return baseline.at(id); });
    TRY(forEachInOrder(task.quiet(), "", count, [&](int64_t index) -> Result<Merge> {
      const Readouts actual = TRY(runPerturbed(baseline, perturbations[index]));
      found[index].push_back(differencesOf(expected.logits, actual.logits));
      return Merge([&, index] {
        std::ignore = task.report("Weighing layers", run * count + index + 1, runs * count);
      });
    }));
  }
  // Each sample's noise counts against the signal of an average one.
  std::vector<std::vector<double>> noises(count, std::vector<double>(runs));
  for (int64_t index = 0; index < count; ++index) {
    for (size_t output = 0; output < found[index][0].size(); ++output) {
      double signal = 0;
      for (const auto& sample : found[index]) signal += sample[output].signal;
      for (int64_t run = 0; run < runs && signal > 0; ++run) {
        noises[index][run] += found[index][run][output].noise * static_cast<double>(runs) / signal;
      }
    }
  }
  return noises;
}

// The value of the float graph that the output is the first to stand for; or None.
ValueId SensitivityAnalysis::originOf(const Node& node, size_t output) const {
  if (const Node* twin = floatGraph_.findNode(node.id)) return twin->output(output);
  return node.is(OpKind::Quantize) && graph_.isInput(node.input(0)) ? node.input(0) : ValueId::None;
}

Result<Readouts> SensitivityAnalysis::runPerturbed(const Captured& baseline,
                                                   const Perturbation& perturbation) const {
  Captured changed;
  const auto tensorOf = [&](ValueId id) {
    if (changed.contains(id)) return changed.at(id);
    return baseline.contains(id) ? baseline.at(id) : Tensor();
  };
  for (size_t step = 0; step < order_.size(); ++step) {
    const Node* node = order_[step];
    const bool isCoarse = node->id == perturbation.int4Layer;
    if (isCoarse ||
        std::ranges::any_of(node->inputs, [&](ValueId id) { return changed.contains(id); })) {
      std::vector<Tensor> inputs(node->inputs.size());
      std::ranges::transform(node->inputs, inputs.begin(), tensorOf);
      const auto made =
          TRY(isCoarse ? runWithInt4(*node, inputs) : engine_.runNode(node->id, inputs));
      for (size_t i = 0; i < made.size(); ++i) changed[node->output(i)] = made[i];
    }
    for (size_t i = 0; i < node->outputs.size(); ++i) {
      const auto coding = perturbation.int8Values.find(originOf(*node, i));
      if (coding == perturbation.int8Values.end()) continue;
      const ValueId id = node->output(i);
      changed[id] = roundedTo(coding->second, tensorOf(id), graph_.type(id));
    }
    for (const ValueId id : lastUses_[step]) changed.erase(id);
  }
  return reader_.read(graph_, tensorOf);
}

Result<std::vector<Tensor>> SensitivityAnalysis::runWithInt4(const Node& layer,
                                                             std::span<const Tensor> inputs) const {
  constexpr float kCodesPerLevel = 127.0F / 7;
  const Value& weights = graph_.value(layer.input(FilterLayout::kFilters));
  if (!weights.type.quant) return engine_.runNode(layer.id, inputs);
  std::vector<float> codes = weights.constant.load().toFloats();
  for (float& code : codes) code = std::round(std::round(code / kCodesPerLevel) * kCodesPerLevel);
  const Graph alone = extractRegion(graph_, {&layer.id, 1}, layer.outputs);
  Revision revision(alone, layer);
  const ValueId coarse = revision.setConstant(
      layer.id, FilterLayout::kFilters,
      cast(Tensor::of(weights.type.shape, codes), ElementType::Int8), "weight");
  revision.setQuantization(coarse, ElementType::Int8, *weights.type.quant);
  const Graph revised = alone.apply(revision.finish(Claim::Lossy, "").patch.value());
  return TRY(deviceEngine(revised)).runNode(layer.id, inputs);
}

std::map<ValueId, QuantParams> int8CodingsOf(const Conversion& conversion) {
  const Graph& floats = conversion.floatGraph;
  std::map<ValueId, QuantParams> codings;
  for (const Value* value : conversion.timeline.result().values()) {
    if (value->constant || value->type.element != ElementType::Int8 || !value->type.quant) continue;
    const Node* producer = conversion.timeline.result().producer(value->id);
    const std::optional<Derivation> origin = traceTo(conversion.timeline, value->id, floats);
    if (!origin || floats.type(origin->from).element != ElementType::Float32) continue;
    const bool isFirst =
        floats.isInput(origin->from) || !producer || !producer->is(OpKind::Quantize);
    if (isFirst) codings.try_emplace(origin->from, *value->type.quant);
  }
  return codings;
}

}  // namespace lowerdeck
