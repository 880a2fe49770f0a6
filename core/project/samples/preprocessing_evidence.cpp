#include "core/project/samples/preprocessing_evidence.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/project/samples/first_layer.h"
#include "core/project/samples/top_answers.h"

namespace lowerdeck {
namespace {

using Evidence = PreprocessingEvidence;

// Pictures of another kind than the training's move these measures too, so each limit is far out.
// A preprocessing is contradicted only if it is beyond one and a preset is well within it.
constexpr double kClearGain = 0.2;  // In top-1.
constexpr double kPoorOverlap = 0.6;
constexpr double kFarOff = 8;  // The usual mistakes are factors of 58 to 255.
constexpr double kMostlySaturated = 0.7;
constexpr double kHardlyVaries = 0.05;

double shareOf(const std::vector<bool>& flags) {
  if (flags.empty()) return 0;
  return static_cast<double>(std::ranges::count(flags, true)) / static_cast<double>(flags.size());
}

// By a sign test at three standard deviations.
bool isClearlyMoreAccurate(const Evidence& preset, const Evidence& given) {
  double wins = 0;
  double losses = 0;
  for (size_t i = 0; i < given.right.size(); ++i) {
    if (preset.right[i] != given.right[i]) ++(preset.right[i] ? wins : losses);
  }
  return shareOf(preset.right) - shareOf(given.right) >= kClearGain &&
         wins - losses >= 3 * std::sqrt(wins + losses);
}

bool looksOdd(const Evidence& given) {
  return given.overlap.value_or(1) < kPoorOverlap || given.offBy.value_or(1) > kFarOff ||
         given.saturation.value_or(0) > kMostlySaturated ||
         given.variation.value_or(1) < kHardlyVaries;
}

bool contradicts(const Evidence& preset, const Evidence& given) {
  if (isClearlyMoreAccurate(preset, given)) return true;
  // A model that gives the right answers has what it needs.
  if (shareOf(given.right) > 1 - kClearGain && given.right.size() >= 8) return false;
  if (looksOdd(preset)) return false;
  if (given.overlap) return *given.overlap < kPoorOverlap && preset.overlap > 0.9;
  if (given.offBy && preset.offBy) return *given.offBy > kFarOff * *preset.offBy;
  return (given.saturation > kMostlySaturated &&
          preset.saturation.value_or(1) < kMostlySaturated / 2) ||
         (given.variation.value_or(1) < kHardlyVaries && preset.variation > 10 * *given.variation);
}

class EvidenceMeter {
 public:
  static Result<EvidenceMeter> create(const Graph& model, const SampleSet& pictures,
                                      const Task& task) {
    EvidenceMeter meter{model.type(model.inputs()[0].value), FirstLayer::of(model), {}, task};
    if (pictures.hasLabels() && classCountOf(model) > 0)
      meter.answers = TRY(TopAnswers::create(model));
    return meter;
  }

  Result<std::vector<bool>> rightOn(const SampleSet& pictures) const {
    std::vector<bool> right;
    if (!answers) return right;
    const Ints given = TRY(answers->of(pictures, task));
    const Ints labels = pictures.labelings()[bestLabeling(pictures, given)].labels;
    for (size_t i = 0; i < given.size(); ++i) right.push_back(given[i] == labels[i]);
    return right;
  }

  Result<Evidence> measure(const SampleSet& pictures) const {
    Evidence evidence{.right = TRY(rightOn(pictures))};
    if (input.quant) evidence.overlap = rangeOverlap(pictures.preprocessing(), input);
    if (firstLayer) TRY(firstLayer->measure(pictures, evidence));
    return evidence;
  }

  Result<std::vector<RankedNormalization>> rank(const SampleSet& pictures) const {
    std::vector<RankedNormalization> ranking;
    for (const Normalization& preset : normalizations()) {
      TRY(task.report("Checking the preprocessing"));
      if (const std::optional<SampleSet> normalized = pictures.normalizedAs(preset)) {
        ranking.push_back({&preset, TRY(measure(*normalized))});
      }
    }
    std::ranges::stable_sort(ranking, {}, [](const RankedNormalization& entry) {
      const Evidence& evidence = entry.evidence;
      return std::tuple(-shareOf(evidence.right), -evidence.overlap.value_or(0), looksOdd(evidence),
                        evidence.offBy.value_or(1));
    });
    return ranking;
  }

  // Only the pictures that were missed are run, which spares a right preprocessing most of the
  // cost.
  Result<bool> mayBeBeaten(const SampleSet& pictures, const std::vector<bool>& right) const {
    Ints missed;
    for (size_t i = 0; i < right.size(); ++i) {
      if (!right[i]) missed.push_back(static_cast<int64_t>(i));
    }
    const double needed = kClearGain * static_cast<double>(pictures.size());
    if (static_cast<double>(missed.size()) < needed) return false;
    for (const Normalization& preset : normalizations()) {
      const std::optional<SampleSet> normalized = pictures.subset(missed).normalizedAs(preset);
      if (normalized &&
          shareOf(TRY(rightOn(*normalized))) * static_cast<double>(missed.size()) >= needed)
        return true;
    }
    return false;
  }

  TensorType input;
  std::optional<FirstLayer> firstLayer;
  std::optional<TopAnswers> answers;
  const Task& task;
};

}  // namespace

std::string PreprocessingEvidence::text() const {
  std::vector<std::string> parts;
  if (!right.empty()) parts.push_back(fmt::format("{:.0f}% right", 100 * shareOf(right)));
  if (overlap) parts.push_back(fmt::format("{:.0f}% like the input's range", 100 * *overlap));
  if (offBy) parts.push_back(fmt::format("{:.3g} times off the first normalization", *offBy));
  if (saturation >= 0.01)
    parts.push_back(fmt::format("{:.0f}% of the first layer saturated", 100 * *saturation));
  if (variation.value_or(1) < kHardlyVaries) parts.emplace_back("the first layer hardly responds");
  return parts.empty() ? "nothing against it" : listText(parts);
}

Result<std::vector<RankedNormalization>> rankNormalizations(const Graph& model,
                                                            const SampleSet& pictures,
                                                            const Task& task) {
  return TRY(EvidenceMeter::create(model, pictures, task)).rank(pictures.spread(kTellingSamples));
}

std::string rankingText(const std::vector<RankedNormalization>& ranking) {
  std::string text = "The presets, by what the model shows, best first:";
  for (const auto& [preset, evidence] : ranking) {
    text += fmt::format("\n  {} ({}): {}", preset->name, preset->description, evidence.text());
  }
  return text;
}

Result<void> checkPreprocessing(const Graph& model, const SampleSet& pictures, const Task& task) {
  const SampleSet some = pictures.spread(kTellingSamples);
  const EvidenceMeter meter = TRY(EvidenceMeter::create(model, some, task));
  const Evidence given = TRY(meter.measure(some));
  if (!looksOdd(given) && !TRY(meter.mayBeBeaten(some, given.right))) return {};
  const std::vector<RankedNormalization> ranking = TRY(meter.rank(some));
  const auto speaksAgainst = [&](const auto& entry) { return contradicts(entry.evidence, given); };
  if (std::ranges::none_of(ranking, speaksAgainst)) return {};
  return fail(
      "the model was not trained with {}: {}. Give {} a preset, or {} and {} for pixels from 0 to "
      "255; or keep them with {}. {}",
      pictures.preprocessing().text(), given.text(), optionText("normalize"), optionText("mean"),
      optionText("std"), optionText("trust-preprocessing"), rankingText(ranking));
}

}  // namespace lowerdeck
