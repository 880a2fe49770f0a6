#pragma once

#include <string>

#include "core/graph/graph.h"
#include "core/measure/tasks/detection_head.h"
#include "core/measure/tasks/task_kind.h"

namespace lowerdeck {

// What a task keeps of one sample. The float model's answers are the truth.
struct TaskSample {
  double score = 0;  // Higher is better. docs/tasks.md says what it is for each task.
  std::string text;  // "3 of 4 boxes kept, 1 new"
  bool isHarmed = false;

  // Numerators and denominators, which are summed over all samples before they are divided.
  std::vector<std::array<double, 2>> ratios;
  Detections truth;
  Detections found;
  std::array<std::vector<float>, 2> vectors;  // The float one first: embeddings, or top classes.
};

// One sample's outputs, as real numbers in the source's axis order.
struct TaskOutputs {
  const Graph& graph;  // Lowered. It takes `inputs`.
  std::span<const Tensor> inputs;
  std::span<const Tensor> expected;
  std::span<const Tensor> actual;
};

// Nothing unless the model leaves no doubt.
std::optional<TaskKind> guessTask(const Graph& floatGraph, std::span<const Tensor> expected,
                                  bool hasLabels);

// Fails if the outputs do not suit the task.
Result<TaskSample> judgeSample(TaskKind kind, const TaskOutputs& outputs);

bool isRowOfScores(const Shape& shape);
// Whether a restored output is sound or a spectrum, and no picture.
bool isSignal(const Shape& shape);

}  // namespace lowerdeck
