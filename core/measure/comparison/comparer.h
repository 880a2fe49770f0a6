#pragma once

#include <future>
#include <unordered_set>

#include "core/backends/backends.h"
#include "core/measure/comparison/comparison_keys.h"
#include "core/measure/comparison/comparison_outputs.h"
#include "core/measure/comparison/comparison_turns.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck {

// The three engines, ready for any sample on any thread. It refers to its arguments.
class Comparer {
 public:
  // `kept` may be null.
  static Result<Comparer> create(const ComparedModels& models, const SampleSet& samples,
                                 ResultCache* kept);

  const std::vector<LayerPair>& layers() const { return layers_; }
  const std::vector<TensorMetric>& outputMetrics() const { return outputMetrics_; }

  // It leaves out the errors that are kept already.
  Result<Tally> measure(int64_t sample, int threads) const;
  // With those in it.
  Tally withKeptErrors(Tally total) const;
  // Of the tally of all samples.
  void keepErrors(const Tally& total) const;

 private:
  class SampleRun;
  Comparer(const ComparedModels& models, const SampleSet& samples, ResultCache* kept)
      : models_(models),
        samples_(samples),
        kept_(kept),
        padding_(models.floatGraph),
        layers_(layerPairs(models, padding_)),
        outputMetrics_(TensorMetric::ofOutputs(models.floatGraph, padding_)) {}
  Result<void> planKeeping();

  const ComparedModels& models_;
  const SampleSet& samples_;
  ResultCache* kept_;
  Padding padding_;
  std::vector<LayerPair> layers_;
  std::vector<TensorMetric> outputMetrics_;
  std::vector<const Node*> order_;  // Of the result.
  std::vector<ComparisonTurn> turns_;
  ValueIds probed_;  // Their values.
  // These two load when a sample first needs them.
  std::shared_future<Result<Engine>> source_;
  std::shared_future<Result<Engine>> lowered_;
  Engine device_;

  ComparisonKeys keys_;  // Empty without `kept_`.
  std::vector<std::optional<TensorErrors>> keptLocal_;
  std::vector<std::optional<TensorErrors>> keptAccumulated_;
  std::unordered_set<ValueId> readAlone_;  // By layers whose local error is not kept.
  int64_t wholeSamples_ = 0;               // So many keep all their activations,
  int64_t outputSamples_ = 0;              // and so many the reference's outputs.
};

}  // namespace lowerdeck
