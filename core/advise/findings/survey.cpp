#include "core/advise/findings/survey.h"

#include <algorithm>
#include <cmath>

#include "core/measure/seen_ranges.h"
#include "core/measure/visible_range.h"
#include "core/quant/scales.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck::findings {
namespace {

// Of a larger tensor only every few rows are looked at.
constexpr int64_t kMostSurveyedValues = int64_t{1} << 17;

struct SurveySite {
  NodeId weights = NodeId::None;             // Its producer, if that has rounded constants.
  std::vector<kernels::Bounds> visible{{}};  // For each channel, or one for all.
  ValueSurvey blank;
};

SurveySite surveySiteOf(const Conversion& conversion, const Value& value, NodeId weights) {
  SurveySite site{weights};
  if (!value.type.quant) return site;
  ValueSurvey& blank = site.blank;
  const QuantParams& quant = *value.type.quant;
  blank.step = quant.scale();
  blank.codes = codedRangeOf(quant, value.type.element);
  blank.calibrated = blank.codes;
  blank.codeCount = rangeOf(value.type.element).max - rangeOf(value.type.element).min + 1;
  site.visible = {visibleRangeOf(conversion.timeline.result(), value.id)};
  const auto origin = traceTo(conversion.timeline, value.id, conversion.floatGraph);
  if (!origin || !conversion.calibration) return site;
  if (const ActivationStatistics* statistics = conversion.calibration->find(origin->from)) {
    blank.calibrated = {statistics->min, statistics->max};
  }
  if (conversion.schemes.fixes.int8Ranges.contains(origin->from)) {
    site.visible = seenRangesOf(conversion.floatGraph, origin->from);
  }
  return site;
}

std::map<ValueId, SurveySite> surveySitesOf(const Conversion& conversion,
                                            const MixedEngine& engine) {
  const Graph& graph = conversion.timeline.result();
  std::map<ValueId, SurveySite> sites;
  for (const Value* value : graph.values()) {
    const Node* producer = graph.producer(value->id);
    const TensorType& type = value->type;
    if ((!producer && !graph.isInput(value->id)) || type.realElement() != ElementType::Float32 ||
        !type.hasStaticShape() || elementCount(type.shape) == 0) {
      continue;
    }
    const bool weighted =
        producer && producer->output() == value->id && engine.hasRoundedWeights(producer->id);
    if (weighted || type.quant) {
      sites[value->id] = surveySiteOf(conversion, *value, weighted ? producer->id : NodeId::None);
    }
  }
  return sites;
}

void addCodingError(float value, ValueSurvey& survey, ChannelSurvey& channel) {
  const double inside = std::clamp(value, survey.codes.min, survey.codes.max);
  const double cut = std::abs(value - inside);
  survey.atBottom += inside <= survey.codes.min + survey.step ? 1 : 0;
  survey.atTop += inside >= survey.codes.max - survey.step ? 1 : 0;
  if (cut > survey.step) {
    ++survey.clipped;
    channel.clipping += cut * cut;
    if (!survey.calibrated.contains({value, value})) survey.unforeseen += cut * cut;
    return;
  }
  const double steps = (inside - survey.codes.min) / survey.step;
  const auto twice = static_cast<int64_t>(2 * steps);
  const int64_t nearest = (twice + 1) / 2;
  const double error = (steps - static_cast<double>(nearest)) * survey.step + cut;
  channel.rounding += error * error;
}

// `shifted` is the same value from rounded weights, or empty.
ValueSurvey surveyOf(const SurveySite& site, const Tensor& exact, std::span<const float> shifted) {
  ValueSurvey survey = site.blank;
  const std::span<const float> values = exact.data<float>();
  const int64_t width = exact.shape().empty() ? 1 : exact.shape().back();
  // An odd stride does not stay in the same columns of a picture.
  const int64_t stride = (exact.size() / kMostSurveyedValues | 1) * width;
  const auto seen = [&](float x, int64_t channel) {
    const auto [low, high] = site.visible[channel % site.visible.size()];
    return std::clamp(x, low, high);
  };
  survey.channels.resize(width);
  for (int64_t first = 0; first < exact.size(); first += stride, ++survey.rows) {
    for (int64_t c = 0; c < width; ++c) {
      const float raw = std::isfinite(values[first + c]) ? values[first + c] : 0;
      const float value = seen(raw, c);
      ChannelSurvey& channel = survey.channels[c];
      survey.reached = {std::min(survey.reached.min, raw), std::max(survey.reached.max, raw)};
      channel.range = {std::min(channel.range.min, value), std::max(channel.range.max, value)};
      channel.sum += value;
      channel.squares += double{value} * value;
      if (survey.step > 0) addCodingError(value, survey, channel);
      if (shifted.empty() || !std::isfinite(shifted[first + c])) continue;
      const double error = double{seen(shifted[first + c], c)} - value;
      channel.weightDrift += error;
      channel.weightError += error * error;
    }
  }
  survey.sampleSpans = {spanOf(survey.range())};
  return survey;
}

void mergeSurvey(ValueSurvey& total, const ValueSurvey& more) {
  for (size_t c = 0; c < total.channels.size(); ++c) {
    total.channels[c].range = total.channels[c].range.joined(more.channels[c].range);
    for (const auto member :
         {&ChannelSurvey::sum, &ChannelSurvey::squares, &ChannelSurvey::rounding,
          &ChannelSurvey::clipping, &ChannelSurvey::weightError, &ChannelSurvey::weightDrift}) {
      total.channels[c].*member += more.channels[c].*member;
    }
  }
  for (const auto count :
       {&ValueSurvey::rows, &ValueSurvey::clipped, &ValueSurvey::atBottom, &ValueSurvey::atTop}) {
    total.*count += more.*count;
  }
  total.reached = total.reached.joined(more.reached);
  total.unforeseen += more.unforeseen;
  total.sampleSpans.push_back(more.sampleSpans.front());
}

}  // namespace

double medianOf(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double ValueSurvey::shareOf(int64_t count) const {
  return static_cast<double>(count) / static_cast<double>(rows * std::ssize(channels));
}

double ValueSurvey::total(double ChannelSurvey::* member) const {
  double sum = 0;
  for (const ChannelSurvey& channel : channels) sum += channel.*member;
  return sum;
}

double ValueSurvey::variationOf(const ChannelSurvey& channel) const {
  constexpr int64_t kFewestRowsForAMean = 4;
  if (rows < kFewestRowsForAMean) return channel.squares;
  if (channel.range.min == channel.range.max) return 0;
  return std::max(channel.squares - channel.sum * channel.sum / static_cast<double>(rows), 0.0);
}

bool ValueSurvey::mostlyClips() const {
  return total(&ChannelSurvey::clipping) > 2 * total(&ChannelSurvey::rounding);
}

bool ValueSurvey::isClipped() const {
  constexpr double kLittleWider = 1.15;
  constexpr double kFewValues = 0.01;
  constexpr double kMostInt8Steps = 256;
  const bool isSlight = spanOf(codes) <= kMostInt8Steps * step &&
                        (clipped <= 2 || shareOf(clipped) < kFewValues) &&
                        spanOf(range().joined(codes)) < kLittleWider * spanOf(codes);
  return mostlyClips() && !isSlight;
}

RealRange ValueSurvey::range() const {
  RealRange all = channels.front().range;
  for (const ChannelSurvey& channel : channels) all = all.joined(channel.range);
  return all;
}

double ValueSurvey::typicalSpan() const {
  std::vector<double> spans;
  for (const ChannelSurvey& channel : channels) {
    if (channel.span() > 0) spans.push_back(channel.span());
  }
  return medianOf(std::move(spans));
}

Result<Survey> surveyValues(const Conversion& conversion, const MixedEngine& engine,
                            const SampleSet& samples, const Ints& chosen, const Task& task) {
  const std::map<ValueId, SurveySite> sites = surveySitesOf(conversion, engine);
  Survey total;
  TRY(forEachInOrder(task, "Finding causes", std::ssize(chosen), [&](int64_t i) -> Result<Merge> {
    const std::vector<Tensor> sample = TRY(samples.load(chosen[i]));
    Survey survey;
    const auto look = [&](ValueId id, const Captured& exact) -> Result<void> {
      if (!sites.contains(id)) return {};
      const SurveySite& site = sites.at(id);
      Tensor shifted(ElementType::Float32, {0});
      if (site.weights != NodeId::None)
        shifted = TRY(engine.runRoundedWeights(site.weights, exact));
      survey[id] = surveyOf(site, exact.at(id), shifted.data<float>());
      return {};
    };
    const auto afterNode = [&](const Node& node, const Captured& exact) -> Result<void> {
      for (const ValueId id : node.outputs) TRY(look(id, exact));
      return {};
    };
    const Captured inputs = TRY(engine.runExact(sample, {}, afterNode));
    for (const Port& port : conversion.timeline.result().inputs()) TRY(look(port.value, inputs));
    return Merge([&total, survey = std::move(survey)] {
      for (const auto& [id, more] : survey) {
        if (const auto [entry, isNew] = total.try_emplace(id, more); !isNew) {
          mergeSurvey(entry->second, more);
        }
      }
    });
  }));
  return total;
}

}  // namespace lowerdeck::findings
