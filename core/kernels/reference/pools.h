#pragma once

#include "core/kernels/coding.h"
#include "core/kernels/geometry.h"

// Only the positions inside the image count, and every window has one. The output is coded as the
// input is.
namespace lowerdeck::kernels::reference {

void averagePool(const Geometry& geometry, Codes input, CodeRange range, MutableCodes output);
void maxPool(const Geometry& geometry, Codes input, CodeRange range, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
