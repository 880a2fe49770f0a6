#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.h"
#include "core/measure/tasks/task_metrics.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

// Findings that cost the same are listed in this order.
enum class Cause {
  OutlierChannel,
  OutlierSample,
  SharedScale,
  Clipping,
  WeightRounding,
  MeanShift,
  BiasOverflow,
  SaturatedActivation,
  CalibrationMismatch,
  DeadChannel,
  SpreadLoss,
};
std::string_view nameOf(Cause cause);  // "outlier-channel"

// How much of the output's squared error comes from one part of a model, as fractions from 0 to 1.
struct Blame {
  double removed = 0;  // What goes away when the part is made exact.
  double alone = 0;    // What it causes in an otherwise exact model.

  // The mean of the two: where two parts each ruin the output, making one exact removes nothing.
  // The shares of all findings add up to 1 at most.
  double share = 0;
  double low = 0;  // What a fix may gain, by both trials and by how much the samples disagree.
  double high = 0;

  bool isCertain() const { return high - low <= 0.2; }
};

struct Finding {
  Cause cause = Cause::OutlierChannel;
  NodeId node = NodeId::None;        // In the timeline's result.
  std::string layer;                 // Its name.
  std::vector<std::string> sources;  // Names of source nodes.
  Ints channels;                     // Of the layer's output, worst first.
  std::string input;             // If it is about a model input, which the layer reads: its name.
  std::vector<NodeId> involved;  // The layers that give or read the activations at fault.
  std::vector<NodeId> givers;    // Those of them that give one its scale.
  std::vector<NodeId> weighted;  // The layers whose weights are at fault.
  std::vector<std::string> samples;  // The calibration samples that are to blame.
  std::string text;                  // What is wrong, in a sentence or two.
  Blame blame;
  std::string axis = "channel";  // What `channels` count.
  bool isMask = false;           // A mask widens the range.
  Harm harm = Harm::None;        // To the task.
};

// "One channel sets the range"
std::string titleOf(const Finding& finding);

// "about 62% of the error", or "uncertain share, 20% to 90%"
std::string shareText(const Finding& finding);

struct Findings {
  std::vector<Finding> list;  // Worst first.
  int64_t sampleCount = 0;    // How many samples they were measured on; 0 if there was no search.
  std::string omission;       // Why there was none.
};

// How the findings came about, or why there are none.
std::string searchText(const Findings& findings);

}  // namespace lowerdeck
