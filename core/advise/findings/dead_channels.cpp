// A channel that carries next to nothing is harmless, unless the next layer weighs it heavily. Then
// its few codes are magnified, and those weights set the scale of all the others.

#include <algorithm>

#include "core/advise/findings/screening.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck::findings {
namespace {

constexpr double kFaintWidth = 1.0 / 8;  // Of the median channel.
constexpr double kHeavyWeights = 8;      // Times the median channel's.
constexpr double kVanishedWeights = 1e-6;

void screenMagnified(Screening& screening, ValueId value, const Reader& reader) {
  const ValueSurvey& survey = screening.at(value);
  const double usualPeak = medianOf(reader.peaks);
  const double faint = kFaintWidth * survey.typicalSpan();
  Ints channels = indicesFrom(reader.peaks, kHeavyWeights * usualPeak);
  std::erase_if(channels, [&](int64_t c) { return survey.channels[c].span() > faint; });
  if (channels.empty() || usualPeak == 0) return;

  Suspect suspect = screening.suspectAt(Cause::DeadChannel, value);
  double theirs = 0;
  double all = 0;
  for (const int64_t c : channels) theirs += reader.powers[c] * survey.channels[c].rounding;
  for (size_t c = 0; c < reader.powers.size(); ++c) {
    all += reader.powers[c] * survey.channels[c].rounding;
  }
  if (theirs > all / 2) screening.include(suspect, value);
  if (reader.sharesScales) screening.include(suspect, *reader.node);
  const double span = survey.channels[channels[0]].span();
  const bool one = channels.size() == 1;
  suspect.finding.channels = channels;
  suspect.finding.text =
      fmt::format("{} of {} {}, yet '{}' weighs {} {} as heavily as the median channel{}.",
                  channelsText(suspect.finding), screening.placeText(value),
                  span == 0 ? (one ? "is always 0" : "are always 0")
                            : (one ? "has only " : "have as few as ") + codesText(survey, span),
                  reader.node->name, one ? "it" : "them up to",
                  timesText(reader.peaks[channels[0]] / usualPeak),
                  reader.sharesScales ? ", which leaves its other weights few codes" : "");
  screening.add(std::move(suspect));
}

// Those that held one value on all the samples, and in calibration.
Ints constantChannelsOf(const Screening& screening, ValueId value) {
  const Conversion& conversion = screening.conversion();
  const auto origin = traceTo(conversion.timeline, value, conversion.floatGraph);
  const ActivationStatistics* statistics =
      origin && conversion.calibration ? conversion.calibration->find(origin->from) : nullptr;
  const std::vector<ChannelSurvey>& surveyed = screening.at(value).channels;
  Ints channels;
  if (!statistics || statistics->channels.size() != surveyed.size()) return channels;
  constexpr int64_t kFewestToTell = 100;
  const int64_t perSample = elementCount(screening.graph().shape(value)) / std::ssize(surveyed);
  if (perSample * conversion.calibration->sampleCount < kFewestToTell) return channels;
  for (int64_t c = 0; c < std::ssize(surveyed); ++c) {
    const RealRange range = statistics->channels[c].joined(surveyed[c].range);
    if (range.min == range.max) channels.push_back(c);
  }
  return channels;
}

void screenHarmless(Screening& screening, const Node& node, const FilterProfile& profile) {
  const double usualPeak = medianOf(profile.outputPeaks);
  Ints channels;
  for (int64_t c = 0; c < std::ssize(profile.outputPeaks); ++c) {
    if (profile.outputPeaks[c] <= kVanishedWeights * usualPeak) channels.push_back(c);
  }
  const bool lacksWeights = !channels.empty();
  if (!lacksWeights) channels = constantChannelsOf(screening, node.output());
  const auto isReported = [&](const Suspect& other) {
    return other.finding.node == node.id && other.finding.channels == channels;
  };
  if (channels.empty() || std::ranges::any_of(screening.suspects(), isReported)) return;
  Suspect suspect = screening.suspectAt(Cause::DeadChannel, node.output());
  const bool one = channels.size() == 1;
  suspect.finding.channels = channels;
  suspect.finding.text =
      fmt::format("{} of '{}' {} the same value for every sample{}. Pruning {} would save flash.",
                  channelsText(suspect.finding), node.name, one ? "gives" : "give",
                  lacksWeights ? ", since the weights are all but zero" : "", one ? "it" : "them");
  // It has no error to be ranked by. Of several layers, the clearest case is named.
  const double share =
      static_cast<double>(channels.size()) / static_cast<double>(profile.outputPeaks.size());
  suspect.severity = kOrdinarySeverity * (share + (lacksWeights ? 1 : 0)) / 3;
  suspect.noteworthy = true;
  screening.add(std::move(suspect));
}

}  // namespace

void screenDeadChannels(Screening& screening) {
  const Graph& graph = screening.graph();
  for (const ValueId value : screening.origins()) {
    for (const Reader& reader : readersOf(graph, screening.profiles(), value)) {
      screenMagnified(screening, value, reader);
    }
    const Node* node = graph.producer(value);
    if (node && screening.profiles().contains(node->id)) {
      screenHarmless(screening, *node, screening.profiles().at(node->id));
    }
  }
}

}  // namespace lowerdeck::findings
