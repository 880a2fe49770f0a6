#include "core/tflite/targets.h"

#include <array>

#include "core/tflite/backend.h"

namespace lowerdeck::tfl {
namespace {

constexpr TargetInfo ethos(std::string_view name, std::string_view title, std::string_view vela) {
  return {.name = name,
          .title = title,
          .backend = backend,
          .accelerator = title,
          .hasNpu = true,
          .velaConfiguration = vela,
          .microcontroller = true};
}

// A microcontroller has TFLite Micro's kernels, and any other target LiteRT's.
constexpr auto kTargets = std::to_array<TargetInfo>({
    {.name = "litert",
     .title = "LiteRT",
     .backend = backend,
     .accelerator = "XNNPACK",
     .wantsSymmetricFactor = true,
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
    ethos("ethos-u55", "Ethos-U55", "ethos-u55-128"),
    ethos("ethos-u65", "Ethos-U65", "ethos-u65-256"),
    ethos("ethos-u85", "Ethos-U85", "ethos-u85-256"),
    {.name = "litert-gpu",
     .title = "LiteRT GPU",
     .backend = backend,
     .accelerator = "GPU delegate",
     .runsFloat = true,
     .hasCheapMuls = true},
});

}  // namespace

std::span<const TargetInfo> targets() { return kTargets; }
Target litert() { return &kTargets.at(0); }
Target micro() { return &kTargets.at(1); }
Target neuropilot() { return &kTargets.at(2); }
Target ethosU85() { return &kTargets.at(5); }
Target litertGpu() { return &kTargets.at(6); }

}  // namespace lowerdeck::tfl
