#pragma once

#include <vector>

#include "core/base/task.h"
#include "core/tensor/inspection/tensor_slice.h"
#include "core/tensor/statistics.h"

// What there is to see in a tensor of any size. All of it is about the real numbers that the
// elements stand for, which are read a block at a time.
namespace lowerdeck {

struct TensorProfile {
  Summary summary;
  double deviation = 0;  // The standard one, of the finite values.
  int64_t zeros = 0;
  // Equal bins that span [low, high]. Integers get the same number of integers in each bin.
  std::vector<int64_t> counts;
  double low = 0;
  double high = 0;
};
Result<TensorProfile> profileOf(const TensorSlice& slice, int64_t mostBins, const Task& task);

// The slice as a table of limited size. A cell that covers several elements has the one of largest
// magnitude, so that an outlier always shows. It is NaN if none of them is finite.
struct TensorOverview {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<float> values;
  Ints elements;  // Which element of the slice each cell has.
};
Result<TensorOverview> overviewOf(const TensorSlice& slice, int64_t mostSide, const Task& task);

struct TensorChange {
  int64_t changed = 0;  // Elements
  Difference difference;
};
// Both have the same shape.
Result<TensorChange> changeBetween(const TensorSlice& before, const TensorSlice& after,
                                   const Task& task);
// after - before, as float32.
Result<Tensor> differenceOf(const TensorSlice& before, const TensorSlice& after, const Task& task);

// NaN is the same as NaN.
inline bool isSameNumber(float a, float b) { return a == b || (a != a && b != b); }

}  // namespace lowerdeck
