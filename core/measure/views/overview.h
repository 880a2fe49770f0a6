#pragma once

#include "core/measure/comparison/comparison.h"

// What a task shows of many samples at once.
namespace lowerdeck {

// A score for each frame of one recording.
struct FrameCurves {
  // Of the stream that has the sample.
  static Result<FrameCurves> of(const SampleSet& samples, const TaskResult& task, int64_t sample);

  std::array<std::vector<float>, 2> scores;    // Float's, and the converted model's.
  std::vector<float> truth;                    // Empty unless it was given.
  Ints samples;                                // The one that gave each frame.
  double secondsPerFrame = 0;                  // 0 unless they are sound.
  std::vector<std::array<float, 2>> waveform;  // Its extremes in equal stretches of that time.
};

// How often a true class, or else float's answer, met each answer of the converted model.
struct Confusion {
  // Of at most so many classes: those that are confused most.
  static Confusion of(const TaskResult& task, size_t mostClasses);
  static std::array<int64_t, 2> cellOf(const TaskResult& task, int64_t sample);

  Ints classes;
  Ints counts;  // [true class, answer]
};

}  // namespace lowerdeck
