#pragma once

#include <cstdint>

#include "core/base/result.h"

// What a file may hold at most: far above real models, and low enough to be refused quickly.
namespace lowerdeck {

inline constexpr int64_t kMaxNodes = 1'000'000;  // In one graph.
inline constexpr int64_t kMaxRank = 64;

inline Result<void> checkNodeCount(int64_t count) {
  if (count <= kMaxNodes) return {};
  return fail("it has more than {} nodes, which is the limit.", kMaxNodes);
}

inline Result<void> checkRank(int64_t rank) {
  if (rank <= kMaxRank) return {};
  return fail("it has {} axes, and the limit is {}.", rank, kMaxRank);
}

}  // namespace lowerdeck
