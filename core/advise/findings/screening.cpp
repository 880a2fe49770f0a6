#include "core/advise/findings/screening.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/measure/last_axis.h"
#include "core/quant/scale_rules.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck::findings {
namespace {

bool onlyHandsOn(const Graph& graph, const Node& node) {
  const OpCategory category = graph.describe(node).category;
  return category == OpCategory::Conversion ||
         (category == OpCategory::Movement && !node.is(OpKind::Concat));
}

// At most 1: a signal can be lost only once.
double errorRatio(double error, double signal) {
  return signal > 0 ? std::min(error / signal, 1.0) : 0;
}

}  // namespace

Screening::Screening(const Conversion& conversion, const Survey& survey)
    : conversion_(conversion), survey_(survey), profiles_(filterProfilesOf(conversion)) {
  ValueIds candidates;
  for (const Port& port : graph().inputs()) candidates.push_back(port.value);
  for (const Node* node : graph().executionOrder()) {
    if (!inheritsScale(*node)) std::ranges::copy(node->outputs, std::back_inserter(candidates));
  }
  std::ranges::copy_if(candidates, std::back_inserter(origins_),
                       [&](ValueId id) { return find(id) && at(id).step > 0; });
}

const ValueSurvey* Screening::find(ValueId value) const {
  const auto found = survey_.find(value);
  return found == survey_.end() ? nullptr : &found->second;
}

bool Screening::inheritsScale(const Node& node) const {
  return scaleRuleAt(graph(), node) == ScaleRule::Follows && find(node.input(0)) &&
         graph().type(node.input(0)).quant;
}

ValueId Screening::originOf(ValueId value) const {
  for (const Node* node = graph().producer(value); node && inheritsScale(*node);
       node = graph().producer(value)) {
    value = node->input(0);
  }
  return value;
}

// The plain ratio hides narrow channels behind wide ones. So it is also taken for the median
// channel, and with the channels weighed as the next layers weigh them.
double Screening::severityOf(ValueId value,
                             const std::function<double(const ChannelSurvey&)>& error) const {
  const ValueSurvey& survey = at(value);
  const auto weighedBy = [&](const std::vector<double>& weights) {
    double errors = 0;
    double signal = 0;
    for (size_t c = 0; c < weights.size(); ++c) {
      errors += weights[c] * error(survey.channels[c]);
      signal += weights[c] * survey.variationOf(survey.channels[c]);
    }
    return errorRatio(errors, signal);
  };
  std::vector<double> ratios;
  for (const ChannelSurvey& channel : survey.channels) {
    const double signal = survey.variationOf(channel);
    if (signal > 0) ratios.push_back(errorRatio(error(channel), signal));
  }
  double severity =
      std::max(medianOf(ratios), weighedBy(std::vector<double>(survey.channels.size(), 1)));
  for (const Reader& reader : readersOf(graph(), profiles_, value)) {
    severity = std::max(severity, weighedBy(reader.powers));
  }
  return severity;
}

double Screening::severityOf(ValueId value) const {
  return severityOf(value, [](const ChannelSurvey& c) { return c.rounding + c.clipping; });
}

double Screening::severityOf(const Node& weights) const {
  return find(weights.output()) ? severityOf(weights.output(), &ChannelSurvey::weightError) : 0;
}

void Screening::include(Suspect& suspect, ValueId value) const {
  if (!find(value) || at(value).step == 0 || isClaimed(value) ||
      suspect.part.values.contains(value)) {
    return;
  }
  suspect.severity += severityOf(value);
  for (ValueIds open{value}; !open.empty();) {
    const ValueId id = open.back();
    open.pop_back();
    if (!find(id) || !suspect.part.values.insert(id).second) continue;
    for (const NodeId user : graph().users(id)) {
      const Node& node = graph().node(user);
      if (inheritsScale(node)) std::ranges::copy(node.outputs, std::back_inserter(open));
    }
  }
}

void Screening::include(Suspect& suspect, const Node& weights) const {
  if (!isClaimed(weights.id) && suspect.part.weights.insert(weights.id).second) {
    suspect.severity += severityOf(weights);
  }
}

void Screening::add(Suspect suspect) {
  if (suspect.finding.node == NodeId::None) return;
  if (suspect.severity * suspect.persistence < kOrdinarySeverity && !suspect.noteworthy) return;
  claimed_.values.insert(suspect.part.values.begin(), suspect.part.values.end());
  claimed_.weights.insert(suspect.part.weights.begin(), suspect.part.weights.end());
  suspects_.push_back(std::move(suspect));
}

ValueId Screening::beforeConversions(ValueId value) const {
  for (const Node* node = graph().producer(value); node && onlyHandsOn(graph(), *node);
       node = graph().producer(value)) {
    value = node->input(0);
  }
  return value;
}

Suspect Screening::suspectAt(Cause cause, ValueId value) const {
  const ValueId first = beforeConversions(value);
  const Node* node = graph().producer(first);
  const auto port = std::ranges::find(graph().inputs(), first, &Port::value);
  Finding finding{.cause = cause, .input = port == graph().inputs().end() ? "" : port->name};
  finding.axis = lastAxisNameOf(graph(), value);
  for (; !graph().producer(first) && value != ValueId::None && !graph().users(value).empty();
       value = node->output()) {
    node = &graph().node(graph().users(value).front());
    if (!onlyHandsOn(graph(), *node)) break;
  }
  if (node) {
    finding.node = node->id;
    finding.layer = node->name;
    finding.sources = sourceNamesOf(conversion_.timeline, *node);
  }
  return {std::move(finding)};
}

std::string Screening::placeText(ValueId value) const {
  if (graph().constant(value)) return "a constant";
  const Finding place = suspectAt({}, value).finding;
  return place.input.empty() ? fmt::format("'{}'", place.layer)
                             : fmt::format("input '{}'", place.input);
}

Ints indicesFrom(const std::vector<double>& scores, double least) {
  Ints indices;
  for (int64_t i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] >= least) indices.push_back(i);
  }
  std::ranges::stable_sort(indices, std::greater(), [&](int64_t i) { return scores[i]; });
  return indices;
}

std::vector<double> scoresOf(const ValueSurvey& survey,
                             const std::function<double(const ChannelSurvey&)>& score) {
  std::vector<double> scores(survey.channels.size());
  std::ranges::transform(survey.channels, scores.begin(), score);
  return scores;
}

std::string channelsText(const Finding& finding) {
  constexpr size_t kMostNamed = 4;
  const Ints& channels = finding.channels;
  const char* noun = finding.axis == "channel" ? "Channel" : "Position";
  if (channels.size() == 1) return fmt::format("{} {}", noun, channels[0]);
  const size_t listed = std::min(channels.size(), kMostNamed) - 1;
  return fmt::format("{}s {} and {}", noun, listText(std::span(channels).first(listed)),
                     channels.size() > kMostNamed ? fmt::format("{} more", channels.size() - listed)
                                                  : std::to_string(channels.back()));
}

std::string rangeText(RealRange range) {
  const auto endText = [](float end) {
    // Adding 0 turns -0 into 0.
    return std::abs(end) >= 100 ? fmt::format("{:.0f}", end) : fmt::format("{:.3g}", end + 0.0F);
  };
  return endText(range.min) + " to " + endText(range.max);
}

std::string codesText(const ValueSurvey& survey, double span) {
  const auto all = static_cast<double>(survey.codeCount);
  return fmt::format("{:.0f} of {:.0f} codes", std::min(std::round(span / survey.step) + 1, all),
                     all);
}

bool holdsMask(RealRange range) {
  constexpr float kMildestMask = -1000;
  return range.min <= kMildestMask * std::max(range.max / 10, 1.0F);
}

std::string maskText(const Screening& screening, ValueId value, double span) {
  const ValueSurvey& survey = screening.at(value);
  return fmt::format(
      "A mask takes {} down to {:.3g}, which leaves the scores {}. Keep that layer in float, as "
      "the "
      "repairs do.",
      screening.placeText(value), survey.reached.min, codesText(survey, span));
}

std::string timesText(double ratio) { return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 1 : 0); }

}  // namespace lowerdeck::findings
