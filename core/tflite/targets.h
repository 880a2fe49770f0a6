#pragma once

#include <span>

#include "core/backend/target.h"

namespace lowerdeck::tfl {

std::span<const TargetInfo> targets();

// Those that messages point to.
Target litert();
Target micro();
Target neuropilot();
Target ethosU85();
Target litertGpu();

// Its files name the type of each bias, and may hold MTKEXT_FULLY_CONNECTED.
inline bool isMediaTeks(Target target) { return target == neuropilot(); }

}  // namespace lowerdeck::tfl
