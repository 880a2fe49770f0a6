#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/advise/fixes/score.h"
#include "core/measure/tasks/custom_metric.h"

namespace lowerdeck {

struct TuningGoal {
  bool mixed = false;  // Layers may get int4 or int8 weights, and int8 or wider activations.
  std::optional<int64_t> maxSize;   // Bytes of the .tflite.
  std::optional<int64_t> maxArena;  // Bytes.
  std::optional<double> minSqnrDb;  // For each output.

  std::map<std::string, double> minMetrics;  // Of the task, by name.
  CustomMetric metric;                       // If it is given, it decides wherever it differs.

  bool asksForAccuracy() const { return minSqnrDb || !minMetrics.empty(); }
  bool isAccurateEnough(const Score& score) const;
  bool isMetBy(const Score& score) const;
};

// Shares from 0 to 1.
struct Mixture {
  double int4Weights = 0;        // Of the weights of convolutions and dense layers.
  double int16MultiplyAdds = 0;  // Of their multiply-adds.
  double int16Bytes = 0;         // Of the bytes of all activations.
  double floatMultiplyAdds = 0;  // In float, other than with dynamic-range weights.

  double wideMultiplyAdds() const { return int16MultiplyAdds + floatMultiplyAdds; }
};

// A recipe, judged on the held-back samples after it learned from the others.
struct TuningPoint {
  std::string title;  // "int8", "int16 for 12% of the multiply-adds"
  Recipe recipe;
  Score score;
  Mixture mixture;
};

// A fix that was tried.
struct Trial {
  std::string title;
  double sqnrDb = 0;  // With it, on the held-back samples.
  bool accepted = false;
  double gainDb = 0;             // Against the recipe without it: the mean over those samples.
  std::optional<double> metric;  // The custom one or else the task's main one, with it.
};

struct Tuning {
  TuningPoint start;                // The recipe as it was given.
  std::vector<Trial> trials;        // In order.
  std::vector<TuningPoint> points;  // Smallest file first. Never empty; one unless it is mixed.
  size_t chosen = 0;                // The point that meets the goal, or comes nearest to it.
  int64_t learningSamples = 0;
  int64_t folds = 1;  // So many parts of the samples were held back, one at a time.
  bool cancelled = false;
  std::vector<std::string> notes;

  const TuningPoint& best() const { return points.at(chosen); }
};

// Is given the state of the search after each trial and each point, on the searching thread.
using TuningObserver = std::function<void(const Tuning&)>;

// Searches the fixes on the recipe's calibration data; it never opens the recipe's samples. The
// result does not depend on the thread count. Once the recipe as given has been judged, a
// cancellation is no failure: it gives the best so far.
Result<Tuning> tune(const Graph& source, const Recipe& recipe, const TuningGoal& goal,
                    const Task& task, const TuningObserver& observer = {});

}  // namespace lowerdeck
