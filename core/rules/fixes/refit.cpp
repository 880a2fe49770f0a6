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
  TRY(forEachIndex(task, count, [&](int64_t index) -> Result<void> {
    loaded[index] = TRY(samples.load(index * samples.size() / count));
    return {};
  }));
  return loaded;
}

std::vector<float> realBiasOf(const Graph& graph, const Node& layer, int64_t outputs) {
  const ValueId bias = layer.input(layer.traits().filters->bias);
  if (bias == ValueId::None) return std::vector<float>(outputs);
  return realValues(graph.constant(bias).load(), graph.type(bias)).toFloats();
}

// Nothing if the layer's activations are float.
std::optional<LayerScales> activationScalesOf(const Graph& graph, const Node& layer) {
  const TensorType& data = graph.type(layer.input(layer.traits().filters->data));
  if (!data.quant) return std::nullopt;
  return LayerScales{data.quant->scale(), graph.type(layer.output()).quant->scale(),
                     data.element == ElementType::Int16 ? ElementType::Int64 : ElementType::Int32};
}

FitProblem problemOf(const Graph& floatGraph, const Graph& graph, NodeId id, LayerRows rows) {
  const Node& exact = floatGraph.node(id);
  const Node& layer = graph.node(id);
  const FilterLayout layout = layer.traits().filters.value();
  const FilterChannels channels = FilterChannels::of(floatGraph, exact);
  const Value& codes = graph.value(layer.input(kWeightInput));
  const QuantParams& quant = codes.type.quant.value();
  const bool isSymmetric = quant.zeroPoints == Ints(quant.zeroPoints.size());
  return {
      .channels = channels,
      .weights = floatGraph.constant(exact.input(kWeightInput)).load().toFloats(),
      .bias = realBiasOf(floatGraph, exact, channels.outputs),
      .coded = {codes.constant.load().toFloats(), quant,
                realBiasOf(graph, layer, channels.outputs)},
      .format = {codes.type.element,
                 quant.perChannel() ? WeightScales::PerChannel : WeightScales::PerTensor,
                 isSymmetric ? WeightSymmetry::Symmetric : WeightSymmetry::Asymmetric, layout.axis},
      .scales = activationScalesOf(graph, layer),
      .rows = std::move(rows)};
}

void setFittedBias(const Graph& graph, const Node& layer, const FittedLayer& fit,
                   Revision& revision) {
  const size_t input = layer.traits().filters->bias;
  const std::optional<LayerScales> scales = activationScalesOf(graph, layer);
  const Tensor real = Tensor::list(fit.bias);
  QuantParams quant{fit.quant.scales, Ints(fit.quant.scales.size())};
  for (float& scale : quant.scales) scale *= scales ? scales->input : 1;
  const ValueId bias = revision.setConstant(
      layer.id, input, scales ? quantize(real, scales->bias, quant) : real, "bias");
  if (scales) revision.setQuantization(bias, scales->bias, quant);
  if (layer.hasInput(input) && revision.value(layer.input(input)).derivation) {
    revision.setDerivation(bias, *revision.value(layer.input(input)).derivation);
  }
}

Outcome refitLayer(const Graph& graph, const Node& layer,
                   const std::shared_ptr<const FittedLayer>& fit) {
  if (summarize(fit->bias).notFinite > 0) return decline("Its sums are not finite.");
  Revision revision(graph, layer);
  revision.preserve(layer.output());
  setFittedBias(graph, layer, *fit, revision);
  const std::string effect =
      fmt::format("on the calibration samples, the SQNR of its sums goes from {:.1f} to {:.1f} dB",
                  fit->sqnrBeforeDb, fit->sqnrAfterDb);
  if (fit->codes.empty()) {
    const std::vector<float> old = realBiasOf(graph, layer, std::ssize(fit->bias));
    return revision.finish(
        Claim::Lossy,
        fmt::format("The bias of '{}' takes out each channel's mean error, of up to {:.3g}: {}.",
                    layer.name, difference(old, fit->bias).largest, effect));
  }
  const Value& old = graph.value(layer.input(kWeightInput));
  const ValueId weights = revision.setConstant(
      layer.id, kWeightInput,
      Tensor(old.type.element, old.type.shape, {fit, std::as_bytes(std::span(fit->codes))}),
      "weight");
  revision.setQuantization(weights, old.type.element, fit->quant);
  if (old.derivation) revision.setDerivation(weights, *old.derivation);
  return revision.finish(
      Claim::Lossy,
      fmt::format("The {} weights and the bias of '{}' are fitted to the inputs that it gets: {}.",
                  nameOf(old.type.element), layer.name, effect));
}

void applyFit(Rewriter& rewriter, NodeId id, const std::shared_ptr<const FittedLayer>& fit) {
  rewriter.apply(
      fit->codes.empty() ? kCorrectBias : kRoundWeights,
      [&](const Graph& graph) { return refitLayer(graph, graph.node(id), fit); }, id);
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

void repeatFits(Rewriter& rewriter, const Graph& floatGraph, const FittedLayers& fits) {
  for (const Node* node : floatGraph.executionOrder()) {
    if (fits.contains(node->id)) applyFit(rewriter, node->id, fits.at(node->id));
  }
}

Result<FittedLayers> refitLayers(Rewriter& rewriter, const Graph& floatGraph,
                                 const SchemeRequest& request, const SampleSet& samples,
                                 Rounding rounding) {
  const Task quiet = rewriter.task().quiet();
  const auto loaded = TRY(loadFittingSamples(floatGraph, samples, quiet));
  Lockstep floats(floatGraph, loaded, std::nullopt);
  Lockstep codes(rewriter.graph(), loaded, rounding);
  FittedLayers fits;
  int64_t done = 0;
  for (const Node* node : floatGraph.executionOrder()) {
    if (!request.fixes.refits.contains(node->id)) continue;
    TRY(rewriter.task().report("Fitting layers", done++, std::ssize(request.fixes.refits)));
    const Graph graph = rewriter.graph();
    if (!hasRoundedWeights(floatGraph, graph, *node)) continue;

    const Node& layer = graph.node(node->id);
    const bool rounds = request.fixes.refits.at(node->id) == FixKind::RoundWeights;
    // Fitted, they would differ from the table and be stored a second time.
    if (rounds && !graph.type(layer.output()).quant && isTiedToTable(floatGraph, *node)) continue;
    const size_t data = node->traits().filters->data;
    std::vector<Tensor> exact;
    std::vector<Tensor> actual;
    // Each side loads an engine, which takes one thread.
    TRY(forEachIndex(quiet, 2, [&](int64_t side) -> Result<void> {
      if (side == 0) exact = TRY(floats.advanceTo(floatGraph, node->input(data), quiet));
      if (side == 1) actual = TRY(codes.advanceTo(graph, layer.input(data), quiet));
      return {};
    }));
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
    fits[node->id] = std::make_shared<const FittedLayer>(
        TRY(rounds ? fitWeights(problem, quiet) : fitBias(problem, quiet)));
    applyFit(rewriter, node->id, fits[node->id]);
  }
  return fits;
}

}  // namespace lowerdeck
