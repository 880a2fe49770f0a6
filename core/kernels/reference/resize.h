#pragma once

#include "core/kernels/coding.h"
#include "core/kernels/geometry.h"

// The output is coded as the input is.
namespace lowerdeck::kernels::reference {

struct Resizing {
  ImageSize input;
  ImageSize output;
  bool alignCorners = false;
  bool halfPixelCenters = false;
};

void resizeNearest(const Resizing& resizing, Codes input, MutableCodes output);
void resizeBilinear(const Resizing& resizing, Codes input, MutableCodes output);
// How LiteRT blends uint8.
void resizeBilinearInFloat(const Resizing& resizing, Codes input, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
