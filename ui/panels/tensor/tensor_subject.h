#pragma once

#include <QString>
#include <optional>

#include "core/project/conversion.h"
#include "core/tensor/inspection/tensor_slice.h"

namespace lowerdeck {

// A value of graphAt(state). It is an activation unless it has a constant.
struct TensorVersion {
  int64_t state = 0;
  Value value;
};

// A tensor to look at, and perhaps what it was before. A job may keep a copy.
struct TensorSubject {
  QString name;  // "weights"
  std::shared_ptr<const Conversion> conversion;
  TensorVersion after;
  std::optional<TensorVersion> before;
  Permutation transposes;  // From the one before to the one after, as far as that is known.

  bool isConstant() const { return static_cast<bool>(after.value.constant); }
};

struct TensorPair {
  TensorSlice after;
  std::optional<TensorSlice> before;  // In the axis order of the one after.
  QString sampleName;                 // These two are for activations.
  int64_t sampleCount = 0;

  // They can be compared element by element.
  bool linesUp() const;
};

// It loads weights or runs the model, so it belongs in a job.
Result<TensorPair> loadTensors(const TensorSubject& subject, int64_t sample, const Task& task);

}  // namespace lowerdeck
