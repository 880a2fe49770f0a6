// Ranges that do not fit the judged samples: too narrow by choice (clipping), or too narrow or too
// wide because of the calibration data.

#include <algorithm>

#include "core/advise/findings/screening.h"
#include "core/base/text.h"
#include "core/measure/visible_range.h"
#include "core/project/samples/checked_samples.h"
#include "core/tensor/statistics.h"

namespace lowerdeck::findings {
namespace {

constexpr int64_t kFewCalibrationSamples = 10;
constexpr int64_t kEnoughCalibrationSamples = 50;
constexpr double kTooWide = 4;        // The codes' span over the median sample's.
constexpr double kOutlierSample = 3;  // Its span over the median calibration sample's.
constexpr double kUnlikeSamples = 2;  // The median calibration sample's over the judged one's.

Ints mostClippedChannels(const ValueSurvey& survey) {
  const std::vector<double> errors = scoresOf(survey, &ChannelSurvey::clipping);
  return indicesFrom(errors, std::ranges::max(errors) / 2);
}

// The earliest that is at least half as bad as the worst: the later ones only inherit it.
ValueId firstBadOf(const ValueIds& values, const std::function<double(ValueId)>& badness) {
  const double worst = badness(std::ranges::max(values, {}, badness));
  return *std::ranges::find_if(values, [&](ValueId id) { return badness(id) >= worst / 2; });
}

std::string othersText(int64_t count) {
  return count > 1 ? fmt::format(" and of {}", countText(count - 1, "other tensor")) : "";
}

Suspect groupSuspect(const Screening& screening, const ValueIds& values, ValueId named) {
  Suspect suspect = screening.suspectAt(Cause::CalibrationMismatch, named);
  for (const ValueId value : values) screening.include(suspect, value);
  return suspect;
}

void screenUnforeseen(Screening& screening) {
  ValueIds values;
  std::ranges::copy_if(screening.origins(), std::back_inserter(values), [&](ValueId id) {
    const ValueSurvey& survey = screening.at(id);
    // What lies beyond a range that was cut short would have been clipped anyway.
    const bool isCutShort =
        spanOf(survey.codes) < 0.8 * std::min(spanOf(survey.calibrated), spanOf(survey.range()));
    return !screening.isClaimed(id) && survey.isClipped() && !isCutShort &&
           survey.unforeseen > survey.total(&ChannelSurvey::clipping) / 2;
  });
  const int64_t count = screening.conversion().calibration->sampleCount;
  const bool few = count < kFewCalibrationSamples;
  if (values.empty() && (!few || screening.origins().empty())) return;
  const ValueId named =
      values.empty() ? screening.origins().front()
                     : firstBadOf(values, [&](ValueId id) { return screening.severityOf(id); });
  const ValueSurvey& survey = screening.at(named);
  Suspect suspect = groupSuspect(screening, values, named);
  suspect.noteworthy = few;
  std::string& text = suspect.finding.text;
  if (!values.empty()) {
    suspect.finding.channels = mostClippedChannels(survey);
    text = fmt::format(
        "Calibration saw {} in {}, but the judged samples reach {}, so values of it{} are "
        "clipped. ",
        rangeText(survey.calibrated), screening.placeText(named), rangeText(survey.range()),
        othersText(std::ssize(values)));
  }
  text += count < kEnoughCalibrationSamples
              ? fmt::format("The ranges rest on only {}: give a hundred or two.",
                            countText(count, "calibration sample"))
              : "Calibrate on more samples like the judged ones, preprocessed the same way.";
  screening.add(std::move(suspect));
}

void screenWideRanges(Screening& screening) {
  const auto excessOf = [&](ValueId id) {
    const ValueSurvey& survey = screening.at(id);
    const double usual = medianOf(survey.sampleSpans);
    return usual > 0 ? std::min(spanOf(survey.codes), spanOf(survey.calibrated)) / usual : 0;
  };
  ValueIds values;
  std::ranges::copy_if(screening.origins(), std::back_inserter(values), [&](ValueId id) {
    return !screening.isClaimed(id) && excessOf(id) >= kTooWide;
  });
  if (values.empty()) return;
  const ValueId named = firstBadOf(values, excessOf);
  Suspect suspect = groupSuspect(screening, values, named);
  suspect.unexplained = named;
  screening.add(std::move(suspect));
}

std::string whoCutItText(const Conversion& conversion, const Finding& finding) {
  if (finding.input.empty() && conversion.schemes.overrideOf(finding.node).limits) {
    return " Its limits were set by hand: widen or remove them.";
  }
  const bool wasSearched = std::ranges::any_of(conversion.recipe.fixes, [&](const Fix& fix) {
    const std::string& name = finding.input.empty() ? finding.layer : finding.input;
    return fix.kind == FixKind::SearchRange && std::ranges::count(fix.layers, name) > 0;
  });
  return wasSearched ? " A search chose that range, to get finer steps in return." : "";
}

Result<std::vector<double>> spansOfSamples(const Screening& screening, const MixedEngine& engine,
                                           const SampleSet& samples, ValueId value,
                                           const Task& task) {
  const kernels::Bounds visible = visibleRangeOf(screening.graph(), value);
  std::vector<double> spans;
  TRY(forEachInOrder(task, "Finding causes", samples.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> sample = TRY(samples.load(index));
    const Captured values = TRY(engine.runExact(sample, {value}));
    const Summary summary = summarize(values.at(value).data<float>());
    const double span =
        spanOf({std::max(summary.min, visible.low), std::min(summary.max, visible.high)});
    return Merge([&spans, span] { spans.push_back(span); });
  }));
  return spans;
}

}  // namespace

void screenCalibration(Screening& screening) {
  if (!screening.conversion().calibration) return;
  screenUnforeseen(screening);
  screenWideRanges(screening);
}

void screenClipping(Screening& screening) {
  for (const ValueId value : screening.origins()) {
    const ValueSurvey& survey = screening.at(value);
    if (screening.isClaimed(value) || !survey.isClipped()) continue;
    Suspect suspect = screening.suspectAt(Cause::Clipping, value);
    suspect.finding.channels = mostClippedChannels(survey);
    suspect.finding.text = fmt::format(
        "The codes of {} span {}, but its values reach {}, and {:.3g}% of them are cut off. {} {} "
        "most.",
        screening.placeText(value), rangeText(survey.codes), rangeText(survey.range()),
        100 * survey.shareOf(survey.clipped), channelsText(suspect.finding),
        suspect.finding.channels.size() == 1 ? "loses" : "lose");
    suspect.finding.text += whoCutItText(screening.conversion(), suspect.finding);
    screening.include(suspect, value);
    screening.add(std::move(suspect));
  }
}

Result<bool> explainWideRanges(const Screening& screening, const MixedEngine& engine,
                               Suspect& suspect, const Task& task) {
  const Conversion& conversion = screening.conversion();
  const Recipe& recipe = conversion.recipe;
  const SampleSet samples =
      TRY(openSamples(recipe.calibrationSource(), conversion.floatGraph, task));
  const ValueId value = suspect.unexplained;
  const std::vector<double> spans = TRY(spansOfSamples(screening, engine, samples, value, task));
  const double usual = medianOf(spans);
  const double judged = medianOf(screening.at(value).sampleSpans);
  const double widest = std::ranges::max(spans);
  // The end of a long tail is no outlier: it must stand clear of nine tenths of the samples.
  const Ints widestFirst = indicesFrom(spans, 0);
  const double tail = spans[widestFirst[std::min(samples.size() / 10 + 1, samples.size() - 1)]];
  const Ints outliers = indicesFrom(
      spans, std::max({kOutlierSample * std::max(usual, judged), 2 * tail, widest / 4}));
  const std::string place = screening.placeText(value);
  const std::string codes = codesText(screening.at(value), judged);
  Finding& finding = suspect.finding;

  if (!outliers.empty()) {
    finding.cause = Cause::OutlierSample;
    for (const int64_t index : outliers) finding.samples.push_back(samples.name(index));
    finding.text = fmt::format(
        "Calibration sample {} makes {} {} as wide as a usual sample does, which is left {}.{} If "
        "it is faulty, leave it out.",
        finding.samples[0], place, timesText(widest / std::max(usual, judged)), codes,
        outliers.size() > 1 ? fmt::format(" It is one of {} that stand out.", outliers.size())
                            : "");
    return true;
  }
  finding.text = fmt::format(
      "The calibration samples make {} up to {} as wide as the judged ones, which are left {}. "
      "Calibrate on samples that are like the judged ones, preprocessed the same way.",
      place, timesText(widest / judged), codes);
  return usual >= kUnlikeSamples * judged || tail >= 2 * kOutlierSample * judged;
}

}  // namespace lowerdeck::findings
