#pragma once

#include <cstdint>

#include "core/base/result.h"

// What a file may hold at most: far above real models, and low enough to be refused quickly.
namespace lowerdeck {

inline constexpr int64_t kMaxNodes = 1'000'000;  // In one graph.
inline constexpr int64_t kMaxRank = 64;
// Of a kernel, stride, dilation or pad. It keeps every product of these within 64 bits.
inline constexpr int64_t kMaxWindow = int64_t{1} << 24;

inline Result<void> checkNodeCount(int64_t count) {
  if (count <= kMaxNodes) return {};
  return fail("it has more than {} nodes, which is the limit.", kMaxNodes);
}

inline Result<void> checkRank(int64_t rank) {
  if (rank <= kMaxRank) return {};
  return fail("it has {} axes, and the limit is {}.", rank, kMaxRank);
}

// A few bytes can declare a sparse tensor of any size, and opening fills it in.
inline Result<void> checkDenseBytes(int64_t bytes) {
  if (bytes <= int64_t{1} << 30) return {};
  return fail("it is sparse and takes more than 1 GB when filled in, which is the limit.");
}

}  // namespace lowerdeck
