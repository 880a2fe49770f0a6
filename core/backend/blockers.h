#pragma once

#include <functional>

#include "core/backend/blocker.h"
#include "core/rewrite/timeline.h"

namespace lowerdeck {

inline constexpr std::string_view kLastResort =
    "Replace it in the source model, or export to .onnx.";

// What a backend alone knows about the things that stop an export.
struct BackendLimits {
  std::string_view name;  // "TFLite"
  std::string_view runtime = name;
  bool takesFreeSizes = true;
  std::function<bool(const TensorType&)> takesInput;
  std::function<bool(const Node&)> isLowered;
  // For a node that is not lowered, and the last near miss on it, which may be null.
  std::function<bool(const Node&, const Declined*)> hasRule;
  std::function<std::string(const Node&)> reasonAgainst;  // A lowered node; empty if it runs.
};

// Inputs first, then nodes in order.
std::vector<Blocker> blockersOf(const Timeline& timeline, const BackendLimits& limits);

}  // namespace lowerdeck
