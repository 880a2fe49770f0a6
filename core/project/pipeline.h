#pragma once

#include <memory>

#include "core/project/conversion.h"

namespace lowerdeck {

// Leads from a source graph to all that a recipe asks for, and computes only what earlier results
// do not hold. It is a value, so a job may advance a copy of it.
class Pipeline {
 public:
  using ConversionPtr = std::shared_ptr<const Conversion>;
  enum class Stage { FloatPasses, Quantization, Done };

  Pipeline() = default;
  Pipeline(const Graph& source, const Recipe& recipe);
  // It goes on from a conversion, towards the same or another recipe, and with its cache.
  Pipeline(const Conversion& earlier, const Recipe& recipe);

  void setRecipe(const Recipe& recipe);
  // The files of the calibration data may have changed.
  void forgetSamples();

  Stage nextStage() const { return next_; }
  // The result of the last stage that ran, which may be of an earlier recipe; at first the source.
  const ConversionPtr& latest() const { return latest_; }

  // The pipeline after its next stage.
  Result<Pipeline> advanced(const Task& task) const;
  Result<ConversionPtr> finish(const Task& task) const;

 private:
  void adopt(Conversion conversion);

  Recipe recipe_;
  Stage next_ = Stage::FloatPasses;
  std::shared_ptr<DiskCache> cache_;
  ConversionPtr latest_;
  ConversionPtr calibrated_;  // The last one with a calibration, which the next may use again.
};

// The calibration of an earlier conversion of the same source if it serves `lowered` too, and
// otherwise null. It does if the recipes calibrate alike, or differ only in a target that makes no
// difference to the float graph.
std::shared_ptr<const Calibration> calibrationFor(const Conversion& lowered,
                                                  const Conversion& earlier);

}  // namespace lowerdeck
