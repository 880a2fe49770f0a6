#include "core/kernels/fast/product_loops.h"

#include <numeric>

// Highway compiles this file once for each instruction set. The order of the includes matters.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/fast/simd/product_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
#include "core/kernels/fast/simd/vectors-inl.h"
#include "core/kernels/fast/simd/rescaling-inl.h"
#include "core/kernels/fast/simd/factors-inl.h"
#include "core/kernels/fast/simd/staging-inl.h"
#include "core/kernels/fast/simd/tiles-inl.h"
#include "core/kernels/fast/simd/depthwise-inl.h"
#include "core/kernels/fast/simd/square_depthwise-inl.h"
#include "core/kernels/fast/simd/winograd-inl.h"
// clang-format on

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

const ProductLoops* ownProductLoops() {
  static constexpr ProductLoops kLoops{.lanes = kLanes,
                                       .tileRows = kTileRows,
                                       .panelVectors = kPanelVectors,
                                       .hasQuads = kHasByteInstructions,
                                       .stage = stage,
                                       .packPairs = packPairs,
                                       .multiply = multiply,
                                       .multiplyFused = multiplyAs<Factors::FusedFloats>,
                                       .depthwise = depthwise,
                                       .toPoints = toPoints,
                                       .fromPoints = fromPoints,
                                       .multiplyAtPeak = multiplyInRegisters};
  return &kLoops;
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lowerdeck::kernels::fast {

HWY_EXPORT(ownProductLoops);

const ProductLoops& productLoops() { return *HWY_DYNAMIC_DISPATCH(ownProductLoops)(); }

}  // namespace lowerdeck::kernels::fast
#endif
