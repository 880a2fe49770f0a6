#include "core/project/samples/checked_samples.h"

#include <unordered_set>

#include "core/base/text.h"
#include "core/measure/states.h"
#include "core/project/samples/top_answers.h"
#include "core/rules/passes.h"
#include "core/rules/quantize/quantize.h"

namespace lowerdeck {
namespace {

// It has fixed shapes, and still has its batch normalizations.
Graph tidiedSourceOf(const Conversion& conversion) {
  const PassRecord* tidy = conversion.timeline.findPass(kFloatPasses.front().info.name);
  return tidy ? conversion.timeline.graphAt(tidy->end) : conversion.timeline.edited();
}

// Under any preprocessing, to try the presets on.
Result<SampleSet> openForTrials(SampleSource source, const Graph& model, const Task& task) {
  source.preprocessing = normalizations().front().appliedTo(source.preprocessing);
  return SampleSet::open(source, model, task);
}

// `graph` takes the samples, and `model` is an earlier form of it.
Result<SampleSet> openCheckedFor(const SampleSource& source, const Graph& graph, const Graph& model,
                                 const Task& task, const InferenceOptions& options = {}) {
  Result<SampleSet> samples = openSamples(source, graph, task, options);
  if (!samples && !source.preprocessing.isStated()) {
    const Result<SampleSet> pictures = openForTrials(source, model, task);
    if (!pictures || !pictures->arePictures()) return samples;
    const auto ranking = rankNormalizations(model, *pictures, task);
    if (ranking) samples.error().message += " " + rankingText(*ranking);
  }
  if (!samples) return samples;
  if (samples->arePictures() && !source.preprocessing.trusted && !TRY(samples->isBlank())) {
    TRY(checkPreprocessing(model, TRY(SampleSet::open(source, model, task)), task)
            .context("{}", source.path.string()));
  }
  if (samples->labelings().size() < 2) return samples;
  if (samples->hasBoxes()) return samples->labelledAs(TRY(bestNumbering(graph, *samples, task)));
  if (classCountOf(graph) == 0) return samples;
  const SampleSet some = samples->spread(4 * kTellingSamples);
  return samples->labelledAs(
      bestLabeling(some, TRY(TRY(TopAnswers::create(graph)).of(some, task))));
}

}  // namespace

Result<SampleSet> openSamples(const SampleSource& source, const Graph& model, const Task& task,
                              const InferenceOptions& options) {
  SampleSet samples = TRY(SampleSet::open(source, model, task));
  if (samples.source().streaming.states.empty()) return samples;
  const Engine engine = TRY(engineFor(model, outputValuesOf(model), options));
  return samples.withStates(TRY(carryStates(model, engine, samples, task)));
}

Result<SampleSet> openChecked(const SampleSource& source, const Graph& model, const Task& task,
                              const InferenceOptions& options) {
  return openCheckedFor(source, model, model, task, options);
}

Result<SampleSet> openChecked(const SampleSource& source, const Conversion& conversion,
                              const Task& task) {
  return openCheckedFor(source, conversion.floatGraph, tidiedSourceOf(conversion), task);
}

Result<std::vector<RankedNormalization>> rankNormalizations(const SampleSource& source,
                                                            const Conversion& conversion,
                                                            const Task& task) {
  const Graph model = tidiedSourceOf(conversion);
  const SampleSet samples = TRY(openForTrials(source, model, task));
  if (!samples.arePictures()) return std::vector<RankedNormalization>();
  return rankNormalizations(model, samples, task);
}

Result<std::vector<std::string>> overlapNotes(const SampleSet& samples,
                                              const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  const bool isCalibrated = conversion.calibration && recipe.quantize != Precision::Float &&
                            needsCalibration(conversion.floatGraph, conversion.schemes);
  std::vector<std::string> notes;
  if (recipe.calibration.empty() ||
      (!recipe.samples.empty() && !needsSamples(recipe.quantize) && !isCalibrated)) {
    return notes;
  }
  int64_t shared = samples.size();
  if (!recipe.samples.empty()) {
    const SampleSet calibration =
        TRY(SampleSet::open(recipe.calibrationSource(), conversion.floatGraph));
    std::unordered_set<Fingerprint> seen;
    for (int64_t i = 0; i < calibration.size(); ++i) seen.insert(TRY(calibration.contentsOf(i)));
    for (int64_t i = 0; i < samples.size(); ++i)
      shared -= seen.contains(TRY(samples.contentsOf(i))) ? 0 : 1;
  }
  if (shared == samples.size()) {
    notes.emplace_back(
        "Judged on the calibration data, which flatters the result. Give other samples too.");
  } else if (shared > 0) {
    notes.push_back(fmt::format(
        "Judged in part on the calibration data, which flatters the result: it holds {} of the {}.",
        shared, countText(samples.size(), "sample")));
  }
  return notes;
}

}  // namespace lowerdeck
