#pragma once

#include <map>
#include <vector>

#include "core/advise/findings/mixed_engine.h"
#include "core/samples/sample_set.h"

namespace lowerdeck::findings {

// From the least to the greatest value, with 0 between them, as codes must span it.
inline double spanOf(RealRange range) {
  return double{std::max(range.max, 0.0F)} - std::min(range.min, 0.0F);
}

// One index of a value's last axis in the float model. Values beyond what its readers can tell
// apart count as lying at that limit. Errors are sums of squares.
struct ChannelSurvey {
  RealRange range{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  double sum = 0;
  double squares = 0;
  double rounding = 0;     // The error of the values inside the codes' range.
  double clipping = 0;     // The error of those outside.
  double weightError = 0;  // What the rounded constants of its layer add.
  double weightDrift = 0;  // The plain sum of that.

  double span() const { return spanOf(range); }
};

struct ValueSurvey {
  std::vector<ChannelSurvey> channels;
  int64_t rows = 0;  // The values seen in each channel.
  RealRange codes;   // What the lowest and highest code stand for.
  int64_t codeCount = 0;
  double step = 0;                  // 0 for a float value.
  RealRange calibrated;             // The extremes in calibration; `codes` if there was none.
  RealRange reached;                // The extremes, including what no reader can tell apart.
  std::vector<double> sampleSpans;  // One for each sample.
  double unforeseen = 0;            // The clipping error of values beyond `calibrated`.
  int64_t clipped = 0;
  int64_t atBottom = 0;  // Values within a step of the lowest code.
  int64_t atTop = 0;

  double shareOf(int64_t count) const;
  double total(double ChannelSurvey::* member) const;
  double variationOf(const ChannelSurvey& channel) const;  // Its sum of squares about the mean.
  bool mostlyClips() const;
  // The same, but not for a few values just beyond an int8 range, as new samples always bring.
  bool isClipped() const;
  RealRange range() const;
  // The median over the channels that are not always 0. Of two, it is the narrower one's.
  double typicalSpan() const;
};

// Every value that is quantized or comes from rounded weights.
using Survey = std::map<ValueId, ValueSurvey>;

// Runs the `chosen` samples through the float model.
Result<Survey> surveyValues(const Conversion& conversion, const MixedEngine& engine,
                            const SampleSet& samples, const Ints& chosen, const Task& task);

// The lower median; 0 of none.
double medianOf(std::vector<double> values);

}  // namespace lowerdeck::findings
