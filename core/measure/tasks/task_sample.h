#pragma once

#include "core/measure/tasks/task_outputs.h"

namespace lowerdeck {

// What a task keeps of one sample. Of two sides, the float model's comes first.
struct TaskSample {
  // Numerators and denominators, which are summed over all samples before they are divided.
  using Ratios = std::vector<std::array<double, 2>>;

  std::optional<TaskKind> kind;  // Without one, the rest is empty.
  double score =
      0;            // Against float; higher is better. docs/tasks.md says what it is for each task.
  double loss = 0;  // The same, but finer, for telling two conversions apart. 0 is none.
  std::string text;       // "3 kept, 1 lost, 0 new"
  bool isHarmed = false;  // It differs from float, and is no nearer to the truth.

  bool hasTruth = false;  // Otherwise the float model's answers stand for it.
  bool isPicture = false;
  int64_t classCount = 0;        // 0 unless the outputs tell it.
  std::array<Ratios, 2> ratios;  // Against the truth.
  std::array<Detections, 2> boxes;
  Detections trueBoxes;
  std::array<std::vector<float>, 2> vectors;  // Top classes, an embedding, or the frames' scores.
  std::vector<float> trueAnswers;             // The class, or the frames' labels.
};

// Over those that have a denominator. Nothing if none has.
std::optional<double> meanOf(const TaskSample::Ratios& ratios);

// By the samples' task, or else by a guess where the model leaves no doubt. It fails if the outputs
// do not suit the task or its truth.
Result<TaskSample> judgeSample(const TaskOutputs& outputs);

}  // namespace lowerdeck
