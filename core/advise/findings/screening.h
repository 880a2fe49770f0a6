#pragma once

#include <functional>
#include <set>
#include <vector>

#include "core/advise/findings/finding.h"
#include "core/advise/findings/readers.h"
#include "core/advise/findings/survey.h"

namespace lowerdeck::findings {

// Below this severity, 33 dB, a part is no worse than int8 is anywhere.
inline constexpr double kOrdinarySeverity = 5e-4;

// A finding whose blame is yet to be measured.
struct Suspect {
  Finding finding;
  ErrorSource part;
  double severity = 0;      // The part's own error over the signal that it spoils.
  double persistence = 1;   // Above 1 for an error that later layers cannot average away.
  bool noteworthy = false;  // It is worth knowing of even if it costs nothing.
  // For ranges that are wider than the samples need: where explainWideRanges() is to look.
  ValueId unexplained = ValueId::None;

  bool isSevere() const { return severity >= kOrdinarySeverity; }
};

// What the screens know, and the suspects that they have named. An activation or a layer's weights
// belong to the first suspect that claims them.
class Screening {
 public:
  Screening(const Conversion& conversion, const Survey& survey);

  const Conversion& conversion() const { return conversion_; }
  const Graph& graph() const { return conversion_.timeline.result(); }
  const FilterProfiles& profiles() const { return profiles_; }
  const ValueSurvey* find(ValueId value) const;
  const ValueSurvey& at(ValueId value) const { return survey_.at(value); }

  // The quantized activations whose scale is not merely their input's, in execution order.
  const ValueIds& origins() const { return origins_; }
  // The one of those from which a value has its scale.
  ValueId originOf(ValueId value) const;
  bool isClaimed(ValueId value) const { return claimed_.values.contains(value); }
  bool isClaimed(NodeId weights) const { return claimed_.weights.contains(weights); }

  double severityOf(ValueId value) const;
  double severityOf(const Node& weights) const;

  // Both add to the suspect's severity, and leave what is claimed. A value brings those that have
  // their scale from it.
  void include(Suspect& suspect, ValueId value) const;
  void include(Suspect& suspect, const Node& weights) const;
  // Keeps a suspect that is severe, persistent or noteworthy, and claims its part.
  void add(Suspect suspect);
  std::vector<Suspect>& suspects() { return suspects_; }

  // A suspect at the layer that gives the value, or that reads it if it is a model input.
  Suspect suspectAt(Cause cause, ValueId value) const;
  // "'conv1'" or "input 'image'"
  std::string placeText(ValueId value) const;

 private:
  bool inheritsScale(const Node& node) const;
  ValueId beforeConversions(ValueId value) const;
  double severityOf(ValueId value, const std::function<double(const ChannelSurvey&)>& error) const;

  const Conversion& conversion_;
  const Survey& survey_;
  FilterProfiles profiles_;
  ValueIds origins_;
  ErrorSource claimed_;
  std::vector<Suspect> suspects_;
};

// The indices whose score is at least `least`, highest first.
Ints indicesFrom(const std::vector<double>& scores, double least);
// One score for each channel.
std::vector<double> scoresOf(const ValueSurvey& survey,
                             const std::function<double(const ChannelSurvey&)>& score);
// "Channel 17", "Positions 3 and 17" or "Channels 3, 17, 5 and 9 more"
std::string channelsText(const Finding& finding);
// "-1.2 to 31"
std::string rangeText(RealRange range);
// "8 of 256 codes", for values that span this much.
std::string codesText(const ValueSurvey& survey, double span);
// Whether it reaches as far below 0 as only a mask does, which shuts out some of a softmax's
// inputs.
bool holdsMask(RealRange range);
// For a value with a mask in it, whose other numbers span this much.
std::string maskText(const Screening& screening, ValueId value, double span);
// "31×"
std::string timesText(double ratio);

// The screens, in the order in which they claim.
void screenBiasOverflows(Screening& screening);
void screenSharedScales(Screening& screening);
void screenSaturation(Screening& screening);
void screenOutlierChannels(Screening& screening);
void screenDeadChannels(Screening& screening);
void screenCalibration(Screening& screening);
void screenClipping(Screening& screening);
void screenWeights(Screening& screening);

// One suspect for the weights and one for the outputs of each kind of layer. They claim nothing.
std::vector<Suspect> suspectKindsOfLayer(const Screening& screening, const MixedEngine& engine);

// Runs the calibration samples to see which of them made the ranges wide, and completes the
// finding. It gives false if none stands out and they are like the judged ones.
Result<bool> explainWideRanges(const Screening& screening, const MixedEngine& engine,
                               Suspect& suspect, const Task& task);

// Whether the ranges of a CONCATENATION's inputs differ so much that one scale cannot serve them.
bool joinsUnlikeRanges(const Screening& screening, const Node& node);

}  // namespace lowerdeck::findings
