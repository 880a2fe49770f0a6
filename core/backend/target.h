#pragma once

#include <string_view>

namespace lowerdeck {

class Backend;

// A runtime that a backend writes for, and its limits.
struct TargetInfo {
  std::string_view name;   // "micro": stable, for --target and recipes
  std::string_view title;  // "TFLite Micro"
  const Backend& (*backend)();
  // What runs most of its operators, far faster than the runtime's own kernels. May be empty.
  std::string_view accelerator;
  // That is hardware without floats.
  bool hasNpu = false;
  std::string_view velaConfiguration;  // What Arm's compiler calls that NPU.
  // It takes an int8 product of two activations only if the second has zero point 0.
  bool wantsSymmetricFactor = false;
  // It runs in a fixed arena, takes and gives codes by default, and each node costs much.
  bool microcontroller = false;
  // Float nodes are about as fast as integer ones, and may have int8 or float16 weights.
  bool runsFloat = false;
  // Another MUL costs little time and memory, so a repair may add one.
  bool hasCheapMuls = false;
  bool asymmetricWeights = false;
  // It runs only one branch of an If, and a loop for as long as a condition holds.
  bool hasControlFlow = false;
  // Its inputs can be resized, and a size may depend on the data.
  bool takesFreeSizes = false;
  // A float layer may have weights of 2 to 8 bits, with zero points and in blocks. They are
  // unpacked as the model is loaded, so its input is not rounded.
  bool packsWeights = false;
};

// One of allTargets().
using Target = const TargetInfo*;

}  // namespace lowerdeck
