#pragma once

#include <array>
#include <map>
#include <optional>

#include "core/tflite/engine/site.h"

namespace lowerdeck::device {

// Checks a node's types and scales, and works out what does not change from run to run.
using Prepare = Result<Kernel> (*)(const Site&);

// Which of the engine's kernels runs the node. Null where the float engine or a shortcut does.
Result<Prepare> chooseKernel(const Site& site);

// Whether the engine runs the operator on quantized data of this type: int8, uint8 or int16.
bool runsCodes(tfl::Builtin builtin, ElementType data);

struct KernelEntry {
  Prepare prepare = nullptr;  // Null where the float engine's answer on codes is exact.
  bool takesReals = false;    // It also runs nodes that have nothing quantized.
  ElementType lacks = ElementType::Unknown;  // A type of codes that no runtime has it for.
};

using KernelEntries = std::map<tfl::Builtin, KernelEntry>;

// Each is at the end of the file that has its kernels.
KernelEntries productKernels();
KernelEntries elementwiseKernels();
KernelEntries resamplingKernels();
KernelEntries moverKernels();
KernelEntries recurrentKernels();

// The input of a float32 reduction as [outer, reduced, inner]. Both are empty unless the axes are
// neighbours.
std::optional<std::array<int64_t, 3>> foldedFloatsOf(const Site& site);
kernels::fast::Kernel floatMeanOf(const Site& site);

// float_slices.cpp: the float engine's results with little memory, for the operators of attention
// and their like. Empty for others.
kernels::fast::Kernel floatSlicesOf(const Site& site);

// shortcuts.cpp: a faster kernel for a node that would go to the float engine, if there is one.
kernels::fast::Kernel shortcutOf(const Site& site);

}  // namespace lowerdeck::device
