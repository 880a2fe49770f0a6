#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/ids.h"

namespace lowerdeck {

// A build of TFLite Micro. All but the first have 32 bits.
enum class BoardKernels { Host, Reference, CmsisDsp, CmsisHelium };

struct BoardKernelsInfo {
  BoardKernels kernels;
  std::string_view name;  // Stable, for JSON.
  std::string_view title;
};
inline constexpr auto kBoardKernels = std::to_array<BoardKernelsInfo>({
    {BoardKernels::Host, "host", "Reference, 64 bits"},
    {BoardKernels::Reference, "reference", "Reference, 32 bits"},
    {BoardKernels::CmsisDsp, "cmsis-dsp", "CMSIS-NN, M4 to M33"},
    {BoardKernels::CmsisHelium, "cmsis-helium", "CMSIS-NN, M55 or M85"},
});

// What the arena holds while one operator runs.
struct ArenaMoment {
  NodeId node = NodeId::None;
  int64_t liveBytes = 0;  // The activations that are alive, and the operator's scratch.
};

struct ArenaTensor {
  ValueId value = ValueId::None;  // None for an operator's scratch.
  int64_t bytes = 0;
};

// The memory that TFLite Micro needs.
struct ArenaEstimate {
  int64_t plannedBytes = 0;     // Activations and scratch, as its planner places them.
  int64_t persistentBytes = 0;  // Records of tensors and operators, multipliers, and variables.
  std::vector<ArenaMoment> moments;  // In execution order.
  ArenaMoment peak;
  std::vector<ArenaTensor> atPeak;  // Largest first.

  int64_t totalBytes() const { return plannedBytes + persistentBytes; }
};

}  // namespace lowerdeck
