#include "core/project/repair/floor.h"

#include <algorithm>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/measure/scorer.h"
#include "core/project/quantization_stage.h"
#include "core/quant/node_cost.h"
#include "core/rules/quantize/quantize.h"

namespace lowerdeck {
namespace {

std::string likelyCauseOf(const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  if (!conversion.calibration || !needsCalibration(conversion.floatGraph, conversion.schemes)) {
    return "The weights have too few bits.";
  }
  const Graph& graph = conversion.floatGraph;
  const SchemeRequest& request = conversion.schemes;
  std::vector<Widening> suspects = findWidenings(graph, request, *conversion.calibration);
  // The later kinds are the surer signs.
  std::ranges::stable_sort(suspects, std::greater(), &Widening::kind);
  if (suspects.empty()) suspects = rankCoarseValues(graph, request, *conversion.calibration);
  std::string text = suspects.empty() ? "" : "The likely cause: " + suspects.front().cause;
  if (recipe.repair == Repair::None) {
    text += " Repairs are switched off.";
  } else if (!recipe.allowsFloats()) {
    text += " Integer types alone did not repair it.";
  } else if (!recipe.quantization.layers.empty() || !recipe.edits.empty()) {
    text += " Repairs leave the recipe's layer settings and edits as they are.";
  }
  return text;
}

}  // namespace

Ints quickSamplesOf(const SampleSet& samples, const Graph& graph) {
  constexpr double kWork = 1.5e10;
  constexpr double kFewest = 2;
  constexpr double kMost = 24;
  constexpr double kMostFrames = 2000;
  const bool areFrames =
      samples.source().streaming.hop > 0 || !samples.source().streaming.states.empty();
  const auto count = static_cast<int64_t>(
      std::clamp(kWork / workOf(graph), kFewest, areFrames ? kMostFrames : kMost));
  if (samples.source().streaming.states.empty() || count >= samples.size())
    return spreadIndices(samples.size(), count);
  // A frame costs all those before it, so they are taken from the starts of a few streams.
  const Stream first = samples.streamAt(0);
  std::set<int64_t> frames;
  const Ints places = spreadIndices(samples.size(), count / (first.end - first.begin) + 1);
  for (const int64_t place : places) {
    const auto [begin, end] = samples.streamAt(place);
    for (int64_t index = begin; index < end && index <= begin + count / std::ssize(places); ++index)
      frames.insert(index);
  }
  return {frames.begin(), frames.end()};
}

Result<std::optional<Fidelity>> measureQuickly(const Conversion& conversion, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  const Graph& result = conversion.timeline.result();
  if (conversion.fidelity || !conversion.isQuantized() || recipe.quantize == Precision::Float ||
      recipe.calibration.empty()) {
    return conversion.fidelity;
  }
  const auto measure = [&]() -> Result<Fidelity> {
    const Graph graph = unfixedGraphOf(conversion);
    const SampleSet samples = TRY(openCalibration(conversion, task));
    return TRY(Scorer::create(graph, samples.subset(quickSamplesOf(samples, graph)), task))
        .score(result, recipe.rounding, task);
  };
  const Result<Fidelity> fidelity = measure();
  if (!fidelity && !fidelity.error().cancelled && !deviceEngine(result, {recipe.rounding}))
    return std::optional<Fidelity>();
  return std::optional(TRY(fidelity));
}

Result<void> checkFloor(const Conversion& conversion, const std::optional<Fidelity>& fidelity,
                        double floorDb) {
  if (!fidelity || fidelity->worst().sqnrDb >= floorDb) return {};
  const PartScore worst = fidelity->worst();
  return Failure(Error{
      .message = fmt::format(
          "Quantization loses '{}': its SQNR on {} is {:.1f} dB, and the floor is {} dB. {}",
          worst.name, countText(fidelity->sampleCount, "calibration sample"), worst.sqnrDb, floorDb,
          fidelity->failure.empty() ? likelyCauseOf(conversion)
                                    : "A sample fails at " + fidelity->failure),
      .safeguard = Safeguard::Floor});
}

}  // namespace lowerdeck
