#pragma once

#include <optional>
#include <string>
#include <vector>

#include <map>
#include "core/measure/comparison/comparison.h"
#include "core/project/footprint.h"

namespace lowerdeck {

// What a converted model must reach. A figure that equals its limit passes.
struct Gates {
  std::optional<double> minSqnrDb;        // For each output, and each of its parts.
  std::optional<double> maxAccuracyDrop;  // Of top-1, in percentage points.
  std::optional<int64_t> maxFlashBytes;
  std::map<std::string, double> minMetrics;  // Of the task, by name.
  std::map<std::string, double> maxMetrics;
};

struct GateResult {
  std::string name;  // "min-sqnr", as the option is called.
  double limit = 0;
  double value = 0;
  bool passed = false;
  std::string text;  // A sentence with both figures.
};

// The error lists the metrics that there are.
Result<const TaskMetric*> metricForLimit(const TaskResult& task, const std::string& name);

// One for each gate that is set. A limit on the accuracy fails it if there is no accuracy.
Result<std::vector<GateResult>> checkGates(const Gates& gates, const Comparison& comparison,
                                           const Footprint& footprint);

}  // namespace lowerdeck
