#include "core/tflite/targets.h"

#include <array>

#include "core/tflite/backend.h"

namespace lowerdeck::tfl {
namespace {

// A microcontroller has TFLite Micro's kernels, and any other target LiteRT's.
constexpr auto kTargets = std::to_array<TargetInfo>({
    {.name = "litert",
     .title = "LiteRT",
     .backend = backend,
     .runsFloat = true,
     .hasCheapMuls = true,
     .hasControlFlow = true,
     .takesFreeSizes = true},
    {.name = "micro", .title = "TFLite Micro", .backend = backend, .microcontroller = true},
    {.name = "neuropilot",
     .title = "NeuroPilot",
     .backend = backend,
     .hasCheapMuls = true,
     .asymmetricWeights = true},
});

}  // namespace

std::span<const TargetInfo> targets() { return kTargets; }
Target litert() { return &kTargets.at(0); }
Target micro() { return &kTargets.at(1); }
Target neuropilot() { return &kTargets.at(2); }

}  // namespace lowerdeck::tfl
