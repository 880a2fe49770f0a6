#include "core/project/evaluation.h"

#include <map>

#include "core/project/export.h"
#include "core/run/dequantized_model.h"

namespace lowerdeck {
namespace {

// Whether always giving the most common label would do as well as the float model.
bool isNoBetterThanGuessing(const Comparison& comparison) {
  std::map<int64_t, int64_t> counts;
  int64_t mostCommon = 0;
  int64_t right = 0;
  for (const SampleAnswers& answers : comparison.answers) {
    if (!answers.label) return false;
    mostCommon = std::max(mostCommon, ++counts[*answers.label]);
    right += answers.floatAnswer == *answers.label ? 1 : 0;
  }
  return counts.size() > 1 && right <= mostCommon;
}

}  // namespace

ComparedModels comparedModels(const Conversion& conversion) {
  const Graph& source = conversion.timeline.edited();
  const bool dequantized =
      source.info().format == ModelFormat::Tflite && hasReducedPrecision(source);
  return {conversion.timeline,
          dequantized ? dequantizedModel(conversion.floatGraph) : conversion.floatGraph,
          conversion.recipe.passes.inputValues, conversion.recipe.rounding, dequantized};
}

Result<Evaluation> evaluate(const Conversion& conversion, const Task& task, KeptResults* kept) {
  TRY(exportedGraph(conversion, ModelFormat::Tflite));
  const Recipe& recipe = conversion.recipe;
  const std::filesystem::path& path = recipe.effectiveSamples();
  if (path.empty()) {
    return fail(
        "Comparing needs samples. Give --samples a folder of pictures, an .npy or an .npz.");
  }
  SampleSet samples =
      TRY(SampleSet::open({path, recipe.labels, recipe.preprocessing}, conversion.floatGraph));
  Comparison comparison = TRY(compareModels(comparedModels(conversion), samples, task, kept));
  std::vector<std::string>& notes = comparison.notes;
  notes.insert(notes.begin(), samples.notes().begin(), samples.notes().end());
  if (comparison.againstDequantized) {
    notes.emplace_back(
        "There is no float source, so this compares against the dequantized model. That leaves out "
        "the error of rounding the weights.");
  }
  if (isNoBetterThanGuessing(comparison)) {
    notes.emplace_back(
        "The float model does no better than guessing on these samples, so the comparison says "
        "little. Check the preprocessing (mean, std, channel order) and the labels.");
  }
  if (recipe.samples.empty()) {
    notes.emplace_back(
        "Judged on the calibration data, which flatters the result. Give other samples too.");
  }
  return Evaluation{std::move(samples), std::move(comparison)};
}

}  // namespace lowerdeck
