// A quantized layer  =>  the same with another bias, and perhaps other weight codes and scales

#include "core/rules/fixes/refit.h"

#include "core/quant/fitting/lockstep.h"
#include "core/quant/fitting/weight_fit.h"
#include "core/quant/packed_weights.h"
#include "core/quant/quantized_form.h"
#include "core/rules/fixes/revision.h"
#include "core/samples/sample_set.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr RuleInfo kRoundWeights{"round-weights", "Round weights for least error", "Round"};
constexpr RuleInfo kCorrectBias{"correct-bias", "Correct the bias", "Correct bias of"};
constexpr int64_t kRowsOfAFit = 16384;
constexpr int64_t kRowsOfAQuickFit = 4096;
constexpr size_t kWeightInput = FilterLayout::kFilters;

// All samples are in memory at once, each with a few activations in float and as codes.
Result<std::vector<std::vector<Tensor>>> loadFittingSamples(const Graph& graph,
                                                            const SampleSet& samples,
                                                            const Task& task) {
  constexpr int64_t kBudgetBytes = int64_t{1} << 30;
  constexpr int64_t kBytesPerElement = 16;  // Of the largest activation.
  constexpr int64_t kMostSamples = 256;
  int64_t largest = 1;
  for (const Value* value : graph.values()) {
    if (value->constant || !value->type.hasStaticShape()) continue;
    largest = std::max(largest, elementCount(value->type.shape));
  }
  const int64_t count =
      std::min(samples.size(),
               std::clamp<int64_t>(kBudgetBytes / kBytesPerElement / largest, 2, kMostSamples));
  std::vector<std::vector<Tensor>> loaded(count);
  TRY(forEachInOrder(task, "", count, [&](int64_t index) -> Result<Merge> {
    loaded[index] = TRY(samples.load(index * samples.size() / count));
    return Merge();
  }));
  return loaded;
}

std::vector<float> realBiasOf(const Graph& graph, const Node& layer, int64_t outputs) {
  const ValueId bias = layer.input(layer.traits().filters->bias);
  if (bias == ValueId::None) return std::vector<float>(outputs);
  return realValues(graph.constant(bias).load(), graph.type(bias)).toFloats();
}

FitProblem problemOf(const Graph& floatGraph, const Graph& graph, NodeId id, LayerRows rows) {
  const Node& exact = floatGraph.node(id);
  const Node& layer = graph.node(id);
  const FilterLayout layout = layer.traits().filters.value();
  const FilterChannels channels = FilterChannels::of(floatGraph, exact);
  const Value& codes = graph.value(layer.input(kWeightInput));
  const QuantParams& quant = codes.type.quant.value();
  const bool isSymmetric = quant.zeroPoints == Ints(quant.zeroPoints.size());
  FitProblem problem{
      .channels = channels,
      .weights = floatGraph.constant(exact.input(kWeightInput)).load().toFloats(),
      .bias = realBiasOf(floatGraph, exact, channels.outputs),
      .coded = {codes.constant.load().toFloats(), quant,
                realBiasOf(graph, layer, channels.outputs)},
      .format = {codes.type.element,
                 quant.perChannel() ? WeightScales::PerChannel : WeightScales::PerTensor,
                 isSymmetric ? WeightSymmetry::Symmetric : WeightSymmetry::Asymmetric, layout.axis},
      .rows = std::move(rows)};
  if (const TensorType& data = graph.type(layer.input(layout.data)); data.quant) {
    problem.scales = {data.quant->scale(), graph.type(layer.output()).quant->scale(),
                      data.element == ElementType::Int16 ? ElementType::Int64 : ElementType::Int32};
  }
  return problem;
}

void setFittedBias(const Node& layer, const FitProblem& problem, const CodedLayer& coded,
                   Revision& revision) {
  const size_t input = layer.traits().filters->bias;
  const Tensor real = Tensor::list(coded.bias);
  QuantParams quant{coded.quant.scales, Ints(coded.quant.scales.size())};
  for (float& scale : quant.scales) scale *= problem.scales ? problem.scales->input : 1;
  const ValueId bias = revision.setConstant(
      layer.id, input, problem.scales ? quantize(real, problem.scales->bias, quant) : real, "bias");
  if (problem.scales) revision.setQuantization(bias, problem.scales->bias, quant);
  if (layer.hasInput(input) && revision.value(layer.input(input)).derivation) {
    revision.setDerivation(bias, *revision.value(layer.input(input)).derivation);
  }
}

Outcome refitLayer(const Graph& graph, const Node& layer, FixKind kind, const FitProblem& problem,
                   const LayerFit& fit) {
  if (summarize(fit.coded.bias).notFinite > 0) return decline("Its sums are not finite.");
  Revision revision(graph, layer);
  revision.preserve(layer.output());
  setFittedBias(layer, problem, fit.coded, revision);
  const std::string effect =
      fmt::format("on the calibration samples, the SQNR of its sums goes from {:.1f} to {:.1f} dB",
                  fit.sqnrBeforeDb, fit.sqnrAfterDb);
  if (kind == FixKind::CorrectBias) {
    return revision.finish(
        Claim::Lossy,
        fmt::format("The bias of '{}' takes out each channel's mean error, of up to {:.3g}: {}.",
                    layer.name, difference(problem.coded.bias, fit.coded.bias).largest, effect));
  }
  const Value& old = graph.value(layer.input(kWeightInput));
  const ValueId weights = revision.setConstant(
      layer.id, kWeightInput, cast(Tensor::of(old.type.shape, fit.coded.codes), old.type.element),
      "weight");
  revision.setQuantization(weights, old.type.element, fit.coded.quant);
  if (old.derivation) revision.setDerivation(weights, *old.derivation);
  return revision.finish(
      Claim::Lossy,
      fmt::format("The {} weights and the bias of '{}' are fitted to the inputs that it gets: {}.",
                  nameOf(old.type.element), layer.name, effect));
}

bool hasRoundedWeights(const Graph& floatGraph, const Graph& graph, const Node& exact) {
  const std::optional<FilterLayout> layout = exact.traits().filters;
  const Node* layer = graph.findNode(exact.id);
  if (!layout || !layer || !hasFloatWeights(floatGraph, exact)) return false;
  const ValueId data = exact.input(layout->data);
  return graph.type(layer->input(kWeightInput)).quant && !floatGraph.constant(data) &&
         elementCount(floatGraph.shape(data)) != 0;
}

}  // namespace

Result<void> refitLayers(Rewriter& rewriter, const Graph& floatGraph, const SchemeRequest& request,
                         const SampleSet& samples, Rounding rounding) {
  const Task quiet{.stop = rewriter.task().stop, .threads = rewriter.task().threads};
  const auto loaded = TRY(loadFittingSamples(floatGraph, samples, quiet));
  Lockstep floats(floatGraph, loaded, std::nullopt);
  Lockstep codes(rewriter.graph(), loaded, rounding);
  int64_t done = 0;
  for (const Node* node : floatGraph.executionOrder()) {
    if (!request.fixes.refits.contains(node->id)) continue;
    TRY(rewriter.task().report("Fitting layers", done++, std::ssize(request.fixes.refits)));
    const Graph graph = rewriter.graph();
    if (!hasRoundedWeights(floatGraph, graph, *node)) continue;

    const Node& layer = graph.node(node->id);
    const FixKind kind = request.fixes.refits.at(node->id);
    const bool rounds = kind == FixKind::RoundWeights;
    // Fitted, they would differ from the table and be stored a second time.
    if (rounds && !graph.type(layer.output()).quant && isTiedToTable(floatGraph, *node)) continue;
    const size_t data = node->traits().filters->data;
    const std::vector<Tensor> exact = TRY(floats.advanceTo(floatGraph, node->input(data), quiet));
    const std::vector<Tensor> actual = TRY(codes.advanceTo(graph, layer.input(data), quiet));
    LayerRows rows =
        TRY(gatherRows(floatGraph, *node, exact, actual, graph.type(layer.input(data)),
                       request.fixes.fitsQuickly ? kRowsOfAQuickFit : kRowsOfAFit, quiet));
    if (rows.count == 0) continue;
    FitProblem problem = problemOf(floatGraph, graph, node->id, std::move(rows));
    const LayerScheme scheme = request.schemeWith(request.overrideOf(node->id));
    const bool isPacked =
        request.target->packsWeights || problem.format.element == ElementType::Int4;
    if (scheme.packing && isPacked && !problem.scales) {
      problem.hasShortScales = scheme.packing->hasShortScales;
      problem.pack = [&](const std::vector<float>& weights) {
        return packedCodesFor(Tensor::of(graph.shape(layer.input(kWeightInput)), weights),
                              problem.format.axis, scheme);
      };
    }
    const LayerFit fit = TRY(rounds ? fitWeights(problem, quiet) : fitBias(problem, quiet));
    rewriter.apply(
        rounds ? kRoundWeights : kCorrectBias,
        [&](const Graph&) { return refitLayer(graph, layer, kind, problem, fit); }, node->id);
  }
  return {};
}

}  // namespace lowerdeck
