#pragma once

#include <map>
#include <string>

#include "core/backends/backends.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

enum class IoLayout {
  Nhwc,    // Channel-first image inputs and outputs become channel-last.
  Source,  // Every shape stays as it was.
};

enum class IoType { Float, Quantized, UInt8 };

// Folding a scale into one user of shared weights needs a copy of them.
enum class SharedWeights {
  Smallest,  // Never copy.
  Balanced,  // Copy for up to 4 users.
  Fastest,   // Always copy.
};

// The part of a recipe that the float passes read.
struct PassOptions {
  Target target = defaultTarget();
  IoLayout ioLayout = IoLayout::Nhwc;
  SharedWeights sharedWeights = SharedWeights::Balanced;
  std::map<std::string, Shape> inputShapes;   // By input name.
  std::map<std::string, double> inputValues;  // Scalar inputs that become constants.
  // Free dimensions by their name, or as "INPUT:AXIS". kFreeDim keeps one free.
  std::map<std::string, int64_t> dims;
  std::string signature;  // Of a file that has several.
  bool expands = true;    // A float .onnx can hold what the Expand pass would write out.

  bool changesInputs() const {
    return !inputShapes.empty() || !inputValues.empty() || !dims.empty();
  }

  bool operator==(const PassOptions&) const = default;
};

}  // namespace lowerdeck
