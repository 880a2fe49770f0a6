// What rounding a layer's constants does to its output.

#include <algorithm>
#include <cmath>

#include "core/advise/findings/screening.h"

namespace lowerdeck::findings {
namespace {

// Rounding always shifts the mean a little, since inputs are seldom centred.
constexpr double kMostlyShift = 0.85;
constexpr double kShiftPersistence = 15;  // Noise averages out over pixels; a shift does not.
constexpr double kOutlierFilter = 8;      // Its largest weight over the median filter's.

// Those whose bias takes about all the room that the plan gives one: half of the accumulator.
Ints crowdedChannelsOf(const Screening& screening, const Node& node) {
  const Constant bias = screening.graph().constant(node.input(node.traits().filters->bias));
  if (!bias || isFloat(bias.element())) return {};
  const std::vector<double>& peaks = screening.profiles().at(node.id).outputPeaks;
  const Ints codes = bias.load().toInts();
  std::vector<double> sizes(std::min(codes.size(), peaks.size()));
  for (size_t c = 0; c < sizes.size(); ++c) {
    if (peaks[c] > 0) sizes[c] = std::abs(static_cast<double>(codes[c]));
  }
  return indicesFrom(sizes, 0.99 * (bias.element() == ElementType::Int64 ? 0x1p46 : 0x1p30));
}

Suspect biasSuspect(const Screening& screening, const Node& node, const Ints& channels) {
  const ValueSurvey& survey = screening.at(node.output());
  const QuantParams& quant = *screening.graph().type(node.input(FilterLayout::kFilters)).quant;
  Suspect suspect = screening.suspectAt(Cause::BiasOverflow, node.output());
  double theirError = 0;
  for (const int64_t c : channels) theirError += survey.channels[c].weightError;
  if (!quant.perChannel() || theirError > survey.total(&ChannelSurvey::weightError) / 2) {
    screening.include(suspect, node);
  }
  const int64_t first = channels[0];
  const bool setsRange = survey.channels[first].span() > kOutlierFilter * survey.typicalSpan();
  if (setsRange) screening.include(suspect, node.output());
  suspect.noteworthy = true;
  suspect.finding.channels = channels;
  suspect.finding.text = fmt::format(
      "{} of '{}' {} a bias too large for the accumulator at the scale that the weights need. The "
      "scale is wider instead, which leaves the largest weight code {:.0f}.{}",
      channelsText(suspect.finding), node.name, channels.size() == 1 ? "has" : "have",
      screening.profiles().at(node.id).outputPeaks[first] / quant.scale(first),
      setsRange ? " That bias also sets the range of the output." : "");
  return suspect;
}

// With one scale for all the weights, a large filter does what a wide activation channel does.
bool describeOutlierFilter(const Screening& screening, const Node& node, Finding& finding) {
  const auto profile = screening.profiles().find(node.id);
  if (profile == screening.profiles().end() ||
      screening.graph().type(node.input(FilterLayout::kFilters)).quant->scales.size() > 1) {
    return false;
  }
  const std::vector<double>& peaks = profile->second.outputPeaks;
  const double usual = medianOf(peaks);
  const double largest = std::ranges::max(peaks);
  if (usual == 0 || largest < kOutlierFilter * usual) return false;
  finding.cause = Cause::OutlierChannel;
  finding.channels = indicesFrom(peaks, std::max(kOutlierFilter * usual, largest / 2));
  finding.text = fmt::format(
      "{} of '{}' {} weights up to {} as large as the median channel's, and all share one scale.",
      channelsText(finding), node.name, finding.channels.size() == 1 ? "has" : "have",
      timesText(largest / usual));
  return true;
}

// How much of the weights' error is each channel's mean; 0 where too few values were seen to tell.
double shiftShareOf(const ValueSurvey& survey) {
  constexpr int64_t kFewestRows = 8;
  if (survey.rows < kFewestRows) return 0;
  double squares = 0;
  for (const ChannelSurvey& channel : survey.channels) {
    squares += channel.weightDrift * channel.weightDrift / static_cast<double>(survey.rows);
  }
  return squares / survey.total(&ChannelSurvey::weightError);
}

bool describeMeanShift(const ValueSurvey& survey, const Node& node, Finding& finding) {
  const double share = shiftShareOf(survey);
  if (share < kMostlyShift) return false;
  const std::vector<double> shifts = scoresOf(survey, [&](const ChannelSurvey& channel) {
    return std::abs(channel.weightDrift) / static_cast<double>(survey.rows);
  });
  const double largest = std::ranges::max(shifts);
  finding.cause = Cause::MeanShift;
  finding.channels = indicesFrom(shifts, largest / 2);
  finding.text = fmt::format(
      "Rounding the weights of '{}' shifts {} {} by {} on average. Such shifts are {:.0f}% of "
      "the error that its weights make.",
      node.name, finding.axis, finding.channels[0],
      survey.step > 0 ? fmt::format("{:.1f} steps", largest / survey.step)
                      : fmt::format("{:.3g}", largest),
      100 * share);
  return true;
}

void describeRounding(const Screening& screening, const Node& node, Suspect& suspect) {
  const Graph& graph = screening.graph();
  const std::vector<double> errors =
      scoresOf(screening.at(node.output()), &ChannelSurvey::weightError);
  const auto constant = std::ranges::find_if(
      node.inputs, [&](ValueId id) { return graph.constant(id) && graph.type(id).quant; });
  Finding& finding = suspect.finding;
  finding.channels = indicesFrom(errors, std::ranges::max(errors) / 2);
  finding.text =
      fmt::format("Rounding the {} of '{}' to {} puts its output off by {:.1f}%. {} {} most.",
                  screening.profiles().contains(node.id) ? "weights" : "constant", node.name,
                  nameOf(graph.type(*constant).element), 100 * std::sqrt(suspect.severity),
                  channelsText(finding), finding.channels.size() == 1 ? "suffers" : "suffer");
}

}  // namespace

void screenBiasOverflows(Screening& screening) {
  for (const ValueId value : screening.origins()) {
    const Node* node = screening.graph().producer(value);
    if (!node || !screening.profiles().contains(node->id)) continue;
    const Ints channels = crowdedChannelsOf(screening, *node);
    if (!channels.empty()) screening.add(biasSuspect(screening, *node, channels));
  }
}

void screenWeights(Screening& screening) {
  for (const Node* node : screening.graph().executionOrder()) {
    const ValueSurvey* survey = screening.find(node->output());
    if (!survey || survey->total(&ChannelSurvey::weightError) == 0) continue;
    Suspect suspect = screening.suspectAt(Cause::WeightRounding, node->output());
    screening.include(suspect, *node);
    const bool hasPixels = survey->rows > std::ssize(survey->sampleSpans);
    if (hasPixels) suspect.persistence += kShiftPersistence * shiftShareOf(*survey);
    if (!describeOutlierFilter(screening, *node, suspect.finding) &&
        !describeMeanShift(*survey, *node, suspect.finding)) {
      describeRounding(screening, *node, suspect);
    }
    screening.add(std::move(suspect));
  }
}

}  // namespace lowerdeck::findings
