#include "core/project/evaluation.h"

#include "core/backends/backends.h"
#include "core/base/option_text.h"
#include "core/measure/dequantized_model.h"
#include "core/measure/states.h"
#include "core/project/cached.h"
#include "core/project/export.h"
#include "core/project/samples/checked_samples.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {

CACHED_FIELDS(Part, axis, indices)
CACHED_FIELDS(PartComparison, name, part, sqnrDb, largestDifference)
CACHED_FIELDS(OutputComparison, name, sqnrDb, largestDifference, parts, worstSample, node)
CACHED_FIELDS(LayerComparison, node, name, title, sources, localSqnrDb, accumulatedSqnrDb)
CACHED_FIELDS(SampleAnswers, floatAnswer, convertedAnswer, label)
CACHED_FIELDS(Accuracy, floatTop1, convertedTop1)
CACHED_FIELDS(SampleScore, sqnrDb, score, text, isHarmed)
CACHED_FIELDS(ComparisonWork, floatRuns, nodeRuns)
CACHED_FIELDS(Comparison, sampleCount, againstDequantized, outputs, layers, answers, accuracy, task,
              isTaskGuessed, scores, notes, work)

namespace {

Result<Comparison> compareWithNotes(const Conversion& conversion, const ComparedModels& models,
                                    const SampleSet& samples, const Task& task, ResultCache* kept,
                                    const ComparisonObserver& observer) {
  Comparison comparison = TRY(compareModels(models, samples, task, kept, observer));
  std::vector<std::string>& notes = comparison.notes;
  notes.insert(notes.begin(), samples.notes().begin(), samples.notes().end());
  if (comparison.againstDequantized) {
    notes.emplace_back(
        "There is no float source, so this compares against the dequantized model. That leaves out "
        "the error of rounding the weights.");
  }
  if (comparison.isNoBetterThanGuessing()) {
    notes.emplace_back(
        "The float model does no better than guessing on these samples, so the comparison says "
        "little. Check the preprocessing (mean, std, channel order) and the labels.");
  }
  std::ranges::copy(TRY(overlapNotes(samples, conversion)), std::back_inserter(notes));
  return comparison;
}

}  // namespace

ComparedModels comparedModels(const Conversion& conversion) {
  const Graph& source = conversion.timeline.edited();
  const bool dequantized = source.info().format != ModelFormat::Onnx && hasReducedPrecision(source);
  return {conversion.timeline,
          dequantized ? dequantizedModel(conversion.floatGraph) : conversion.floatGraph,
          conversion.recipe.passes.inputValues, conversion.recipe.rounding, dequantized};
}

Result<Evaluation> evaluate(const Conversion& conversion, const Task& task, ResultCache* kept,
                            const ComparisonObserver& observer) {
  TRY(exportedGraph(conversion, conversion.recipe.deviceFormat()));
  const Recipe& recipe = conversion.recipe;
  if (recipe.effectiveSamples().empty()) {
    return fail("Comparing needs samples. Give {} pictures, sound, an .npy or an .npz.",
                optionText("samples"));
  }
  SampleSet samples = TRY(openChecked(recipe.judgingSource(), conversion, task));
  const ComparedModels models = comparedModels(conversion);
  if (!samples.source().streaming.states.empty()) {
    const Graph& result = conversion.timeline.result();
    if (models.dequantized) {
      samples = samples.withStates(
          TRY(carryStates(models.floatGraph, TRY(floatEngine(models.floatGraph)), samples, task)));
    }
    samples = samples.withConvertedStates(
        TRY(carryStates(result, TRY(deviceEngine(result, {recipe.rounding})), samples, task)));
  }
  Comparison comparison = TRY(cachedOr<Comparison>(conversion, recipe, "comparison", task, [&] {
    return compareWithNotes(conversion, models, samples, task, kept, observer);
  }));
  return Evaluation{std::move(samples), std::move(comparison)};
}

}  // namespace lowerdeck
