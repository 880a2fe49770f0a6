#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/kernels/rounding.h"
#include "core/measure/comparison/result_cache.h"
#include "core/measure/parts.h"
#include "core/measure/tasks/task_metrics.h"
#include "core/rewrite/timeline.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

// The three graphs that are compared: a timeline's source, its lowered float graph and its result.
// Samples must have been opened against the lowered graph, before any dequantizing.
struct ComparedModels {
  const Timeline& timeline;
  Graph floatGraph;
  std::map<std::string, double> inputValues;  // For source inputs that became constants.
  Rounding rounding = Rounding::Double;
  // The source is not a float model, so floatGraph is its dequantizedModel() and stands in for it.
  bool dequantized = false;

  const Graph& reference() const { return dequantized ? floatGraph : timeline.edited(); }
};

struct PartComparison {
  std::string name;
  Part part;  // In the source's axis order.
  double sqnrDb = 0;
  double largestDifference = 0;
};

struct OutputComparison {
  std::string name;
  double sqnrDb = 0;  // Against the source model, over all samples.
  double largestDifference = 0;
  std::vector<PartComparison> parts;  // Empty unless it joins unlike things.
  int64_t worstSample = 0;            // It has the largest difference.
  NodeId node = NodeId::None;         // The layer of the result that gives it.
};

// A node of the result against the value that it stands for in the lowered float graph. Where that
// has unlike parts, the figures are those of the worst.
struct LayerComparison {
  NodeId node = NodeId::None;
  std::string name;
  std::string title;                 // Of its operator.
  std::vector<std::string> sources;  // Names of source nodes.
  double localSqnrDb = 0;            // The node alone, given the float inputs, quantized.
  double accumulatedSqnrDb = 0;      // With the error of everything before it.
};

// The classes that one sample was given. Of equal scores the first wins.
struct SampleAnswers {
  int64_t floatAnswer = 0;
  int64_t convertedAnswer = 0;
  std::optional<int64_t> label;

  bool changed() const { return floatAnswer != convertedAnswer; }
};

// Top-1, as fractions.
struct Accuracy {
  double floatTop1 = 0;
  double convertedTop1 = 0;
};

// What had to be computed, over all samples.
struct ComparisonWork {
  int64_t floatRuns = 0;  // Of the source or the lowered graph, whole.
  int64_t nodeRuns = 0;   // Of single nodes of the result.
};

// One sample's outputs against the float model's.
struct SampleScore {
  double sqnrDb = 0;  // Of its worst output or part.
  double score = 0;   // The task's, or else the SQNR. Higher is better.
  std::string text;
  bool isHarmed = false;
};

struct Comparison {
  int64_t sampleCount = 0;
  // There is no float source: "float" means the dequantized model, which has the weights' error
  // too.
  bool againstDequantized = false;
  std::vector<OutputComparison> outputs;
  std::vector<LayerComparison> layers;  // In execution order.
  // By sample. Empty unless the first output is one row of class scores.
  std::vector<SampleAnswers> answers;
  std::optional<Accuracy> accuracy;  // Needs answers and labels.
  TaskResult task;
  bool isTaskGuessed = false;
  std::vector<SampleScore> scores;  // By sample.
  std::vector<std::string> notes;
  ComparisonWork work;

  // Each output, followed by its parts, as outputs that have none.
  std::vector<OutputComparison> outputsAndParts() const;
  double worstSqnrDb() const;  // Of those.
  Harm harm() const { return task.harm(worstSqnrDb()); }
  int64_t changedAnswers() const;
  Ints samplesWorstFirst() const;
  // Whether always giving the most common label would do as well as the float model.
  bool isNoBetterThanGuessing() const;
};

// Hears of the first samples' figures, from any thread and a few times a second at most.
using ComparisonObserver = std::function<void(Comparison)>;

// Streams the samples through the three graphs. The result does not depend on the thread count,
// nor on `kept`, which spares it whatever earlier comparisons have worked out.
Result<Comparison> compareModels(const ComparedModels& models, const SampleSet& samples,
                                 const Task& task, ResultCache* kept = nullptr,
                                 const ComparisonObserver& observer = {});

// One layer's output for one sample. Both are float32, in the layer's own axis order.
struct LayerTensors {
  Tensor reference;
  Tensor converted;  // Dequantized.
};
// `node` is a node of the timeline's result.
Result<LayerTensors> layerTensors(const ComparedModels& models, const SampleSet& samples,
                                  int64_t sample, NodeId node);

}  // namespace lowerdeck
