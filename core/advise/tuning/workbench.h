#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/advise/fixes/score.h"
#include "core/advise/tuning/folds.h"
#include "core/advise/tuning/tuning.h"

namespace lowerdeck {

struct Attempt {
  std::shared_ptr<const Conversion> conversion;  // Of the first fold.
  TuningPoint point;
};

// Converts one model by recipes that differ in their quantization and fixes only. In each fold the
// conversion learns from some samples and is judged on others, or on the same.
class Workbench {
 public:
  static Result<Workbench> create(const Conversion& lowered, const std::vector<Fold>& folds,
                                  const Task& task, const CustomMetric& metric = {});

  // In the point's recipe, an Equalize of every layer names the layers where it did something.
  Result<Attempt> attempt(const Recipe& recipe, const Task& task);
  // The first fold's conversion without the fitting of weights and biases, which takes most time.
  Result<Conversion> draft(Recipe recipe, const Task& task);

  const Fold& firstFold() const { return stations_.front().fold; }

 private:
  struct Station {
    Fold fold;
    Scorer scorer;
    std::shared_ptr<const Calibration> calibration;  // The latest.
    std::vector<SampleOutputs> outputs;              // In float, if there is a custom metric.
  };

  explicit Workbench(Conversion lowered) : lowered_(std::move(lowered)) {}
  Result<Conversion> convertAt(Station& station, const Recipe& recipe, const Task& task);

  Conversion lowered_;
  CustomMetric metric_;
  std::vector<Station> stations_;
};

// A name for each group of layers that was equalized. With `sparingScales`, not those where an edit
// sets a scale, whose meaning the factors change.
std::vector<std::string> equalizedLayersOf(const Conversion& conversion, bool sparingScales);

// What recipes are ranked by, in dB.
double meritOf(const Score& score);

}  // namespace lowerdeck
