// One scale serves all channels of an activation, so a channel that is far wider than the rest
// leaves them few codes. The next layer makes up for it with small weights, which round badly too.

#include <algorithm>
#include <map>

#include "core/advise/findings/screening.h"
#include "core/quant/scale_rules.h"

namespace lowerdeck::findings {
namespace {

constexpr double kOutlierWidth = 3;  // Times the median channel.

bool hasFixedScale(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  return node && scaleRuleAt(graph, *node) == ScaleRule::Fixed;
}

// Widest first. None if the range is not theirs: it was cut short, or is far wider still.
Ints outliersOf(const ValueSurvey& survey) {
  const double typical = survey.typicalSpan();
  const double widest = spanOf(survey.range());
  const double codes = spanOf(survey.codes);
  if (typical == 0 || codes < kOutlierWidth * typical || codes > 4 * widest) return {};
  const std::vector<double> spans = scoresOf(survey, &ChannelSurvey::span);
  // A range that is cut short and still leaves the others enough codes is a case of clipping.
  if (survey.mostlyClips() && codes < 4 * kOutlierWidth * typical) return {};
  return indicesFrom(spans, std::max(kOutlierWidth * typical, std::ranges::max(spans) / 2));
}

void includeWithReaders(const Screening& screening, Suspect& suspect, ValueId value) {
  screening.include(suspect, value);
  for (const Reader& reader : readersOf(screening.graph(), screening.profiles(), value)) {
    const double peak = reader.peaks[suspect.finding.channels.front()];
    if (reader.sharesScales && peak * 2 * kOutlierWidth <= medianOf(reader.peaks)) {
      screening.include(suspect, *reader.node);
    }
  }
}

// The suspect whose wide channel only passes through the node that gives this value.
Suspect* suspectBefore(const Screening& screening, std::vector<Suspect>& suspects, ValueId value,
                       const Ints& outliers) {
  const Node* node = screening.graph().producer(value);
  if (!node) return nullptr;
  for (const ValueId input : node->reads()) {
    if (!keepsChannels(screening.graph(), *node, input)) continue;
    for (Suspect& suspect : suspects) {
      if (suspect.part.values.contains(input) && suspect.finding.channels[0] == outliers[0]) {
        return &suspect;
      }
    }
  }
  return nullptr;
}

// A normalization's factors are folded into the weights, where nobody would look for them.
std::string foldedNormalizationText(const Screening& screening, const Finding& finding) {
  const Graph& source = screening.conversion().timeline.edited();
  const auto profile = screening.profiles().find(finding.node);
  if (!finding.input.empty() || profile == screening.profiles().end()) return "";
  for (const NodeId id : screening.graph().node(finding.node).sources) {
    const Node* node = source.findNode(id);
    if (!node || node->op.name() != "onnx.BatchNormalization") continue;
    const Constant gamma = source.constant(node->input(1));
    if (!gamma || gamma.size() != std::ssize(profile->second.outputPeaks)) continue;
    std::vector<double> sizes;
    for (const float factor : gamma.load().toFloats()) sizes.push_back(std::abs(factor));
    if (sizes[finding.channels[0]] > kOutlierWidth * medianOf(sizes)) {
      return fmt::format(" The cause is gamma in '{}'.", node->name);
    }
  }
  return "";
}

Suspect outlierSuspectAt(const Screening& screening, ValueId value, const Ints& outliers) {
  const ValueSurvey& survey = screening.at(value);
  Suspect suspect = screening.suspectAt(Cause::OutlierChannel, value);
  suspect.finding.channels = outliers;
  suspect.finding.text = fmt::format(
      "{} of {} {} {} as wide as the median {}, which is left {}.{}", channelsText(suspect.finding),
      screening.placeText(value), outliers.size() == 1 ? "is" : "are up to",
      timesText(survey.channels[outliers[0]].span() / survey.typicalSpan()), suspect.finding.axis,
      codesText(survey, survey.typicalSpan()), foldedNormalizationText(screening, suspect.finding));
  suspect.finding.isMask = holdsMask(survey.reached);
  if (suspect.finding.isMask)
    suspect.finding.text = maskText(screening, value, survey.typicalSpan());
  return suspect;
}

}  // namespace

void screenOutlierChannels(Screening& screening) {
  std::vector<Suspect> suspects;
  for (const ValueId value : screening.origins()) {
    if (screening.isClaimed(value) || hasFixedScale(screening.graph(), value)) continue;
    const Ints outliers = outliersOf(screening.at(value));
    if (outliers.empty()) continue;
    Suspect* suspect = suspectBefore(screening, suspects, value, outliers);
    if (!suspect) suspect = &suspects.emplace_back(outlierSuspectAt(screening, value, outliers));
    includeWithReaders(screening, *suspect, value);
  }
  for (Suspect& suspect : suspects) screening.add(std::move(suspect));
}

}  // namespace lowerdeck::findings
