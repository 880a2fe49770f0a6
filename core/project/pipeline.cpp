#include "core/project/pipeline.h"

#include <utility>
#include "core/base/disk_cache.h"
#include "core/run/graph_fingerprints.h"

namespace lowerdeck {

Pipeline::Pipeline(const Graph& source, const Recipe& recipe) : recipe_(recipe) {
  latest_ = std::make_shared<const Conversion>(Conversion{recipe, Timeline(source), 0, source});
}

Pipeline::Pipeline(const Conversion& earlier, const Recipe& recipe)
    : recipe_(earlier.recipe), cache_(earlier.cache) {
  adopt(earlier);
  if (earlier.timeline.passes().empty()) next_ = Stage::FloatPasses;
  setRecipe(recipe);
}

void Pipeline::setRecipe(const Recipe& recipe) {
  if (std::exchange(recipe_, recipe) != recipe) next_ = Stage::FloatPasses;
}

void Pipeline::forgetSamples() {
  calibrated_ = nullptr;
  if (cache_) {
    cache_ = cache_->forgetting(
        std::array{recipe_.calibration, recipe_.samples, recipe_.labels, recipe_.classNames});
  }
  next_ = Stage::FloatPasses;
}

void Pipeline::adopt(Conversion conversion) {
  latest_ = std::make_shared<const Conversion>(std::move(conversion));
  next_ = latest_->awaitsQuantization() ? Stage::Quantization : Stage::Done;
  if (latest_->calibration) calibrated_ = latest_;
}

Result<Pipeline> Pipeline::advanced(const Task& task) const {
  Pipeline next = *this;
  if (next_ == Stage::FloatPasses) {
    const Graph& source = latest_->timeline.source();
    if (cache_) cache_->watch(recipe_.filesWith(source));
    Conversion lowered = TRY(convertFloat(source, recipe_, task, latest_.get()));
    lowered.cache = cache_;
    next.adopt(std::move(lowered));
  } else if (next_ == Stage::Quantization) {
    const auto earlier = calibrated_ ? calibrationFor(*latest_, *calibrated_) : nullptr;
    next.adopt(TRY(quantizeConversion(*latest_, task, earlier)));
  }
  return next;
}

Result<Pipeline::ConversionPtr> Pipeline::finish(const Task& task) const {
  return next_ == Stage::Done ? latest_ : TRY(advanced(task)).finish(task);
}

Result<Conversion> convert(const Graph& source, const Recipe& recipe, const Task& task) {
  return *TRY(Pipeline(source, recipe).finish(task));
}

std::shared_ptr<const Calibration> calibrationFor(const Conversion& lowered,
                                                  const Conversion& earlier) {
  if (calibratesAlike(earlier.recipe, lowered.recipe)) return earlier.calibration;
  Recipe retargeted = earlier.recipe;
  retargeted.passes.target = lowered.recipe.passes.target;
  const bool serves = lowered.awaitsQuantization() && calibratesAlike(retargeted, lowered.recipe) &&
                      GraphFingerprints::of(earlier.floatGraph, 0).values ==
                          GraphFingerprints::of(lowered.floatGraph, 0).values;
  return serves ? earlier.calibration : nullptr;
}

}  // namespace lowerdeck
