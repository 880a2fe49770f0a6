#pragma once

#include <string_view>
#include <vector>

#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// The indices start, start + step, ... of one axis.
struct AxisRange {
  int64_t start = 0;
  int64_t count = 0;
  int64_t step = 1;

  int64_t at(int64_t position) const { return start + position * step; }
  bool operator==(const AxisRange&) const = default;
};

// As in NumPy: "3", "-1", ":", "2:10", "::2". Nothing at all is ":". It fails if no index is left.
Result<AxisRange> parseAxisRange(std::string_view text, int64_t size);

// A part of a numeric tensor, seen as a table: its first axis that is longer than 1 runs down, and
// the axes after that run across.
struct TensorSlice {
  Tensor elements;                   // As they are stored, with all the axes of the whole.
  std::optional<QuantParams> quant;  // Of these elements.
  std::vector<AxisRange> ranges;     // Where they are in the whole.

  static TensorSlice whole(Tensor elements, std::optional<QuantParams> quant = {});
  // A part of a whole one.
  TensorSlice cut(const std::vector<AxisRange>& part) const;

  int64_t downAxis() const;  // 0 for a scalar.
  int64_t rows() const;
  int64_t columns() const;
  // The index in the whole of an element, which is counted in row-major order.
  Ints indexOf(int64_t element) const;
  // A run of elements: as a list in their own type, and as the numbers that they stand for.
  Tensor stored(int64_t first, int64_t count) const;
  std::vector<float> reals(int64_t first, int64_t count) const;
};

}  // namespace lowerdeck
