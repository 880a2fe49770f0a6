#pragma once

#include "core/samples/arrays/stored_array.h"
#include "core/samples/input_slot.h"

namespace lowerdeck {

// One input's samples in an array.
struct SampleArray {
  // The array holds one sample in the input's shape, many on a new leading axis, or many along a
  // batch axis of 1. Other axes of length 1 may be missing or added, since they move no element.
  static Result<SampleArray> fit(const StoredArray& array, const InputSlot& slot);

  int64_t count() const { return samples.shape[0]; }
  // In the port's axis order.
  Result<Tensor> sample(int64_t index) const;

  StoredArray samples;   // [count, ...]
  bool stacked = false;  // The array had an axis that counts samples.
  Permutation toPort;    // Empty if it is in the port's axis order already.
};

}  // namespace lowerdeck
