#pragma once

#include <cstdint>

namespace lowerdeck::simd {

// A float matrix in panels of a few rows or columns. A panel holds their first elements side by
// side, then their second ones, and so on.
struct Panels {
  const float* first = nullptr;
  int64_t count = 0;
  int64_t stride = 0;  // From one to the next.
};
inline constexpr int64_t kPanelRows = 8;
inline constexpr int64_t kPanelColumns = 4;

// Adds factor * left * right to a matrix that is stored column by column. Each sum is made in
// order and without fused multiply-adds, so the bits are the same on every processor.
void addPanelProduct(Panels left, Panels right, int64_t depth, float factor, float* sums,
                     int64_t columnStride);

}  // namespace lowerdeck::simd
