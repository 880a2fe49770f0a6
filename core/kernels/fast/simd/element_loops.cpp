#include "core/kernels/fast/element_loops.h"

#include <bit>
#include <numbers>
#include <utility>

// Highway compiles this file once for each instruction set. The order of the includes matters.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/fast/simd/element_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
#include "core/kernels/fast/simd/vectors-inl.h"
#include "core/kernels/fast/simd/rescaling-inl.h"
#include "core/kernels/fast/simd/arithmetic-inl.h"
#include "core/kernels/fast/simd/recoding-inl.h"
#include "core/kernels/fast/simd/hybrid-inl.h"
#include "core/kernels/fast/simd/float_gates-inl.h"
#include "core/kernels/fast/simd/pools-inl.h"
#include "core/kernels/fast/simd/bilinear-inl.h"
// clang-format on

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

const ElementLoops* ownElementLoops() {
  static constexpr ElementLoops kLoops{.lanes = kLanes,
                                       .add = add,
                                       .addLinearly = addLinearly,
                                       .multiply = multiplyElements,
                                       .lookUpBytes = lookUpBytes,
                                       .lookUpByColumn = lookUpByColumn,
                                       .requantize = requantize,
                                       .quantize = quantize,
                                       .dequantize = dequantize,
                                       .roundImage = roundImage,
                                       .scaleSums = scaleSums,
                                       .combineFloats = combineFloats,
                                       .logistic = logistic,
                                       .hardSwish = hardSwish,
                                       .maxPool = maxPool,
                                       .averagePool = averagePool,
                                       .reduce = reduce,
                                       .addSquares = addSquares,
                                       .bilinear = bilinear,
                                       .bilinearInFloat = bilinearInFloat};
  return &kLoops;
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lowerdeck::kernels::fast {

HWY_EXPORT(ownElementLoops);

const ElementLoops& elementLoops() { return *HWY_DYNAMIC_DISPATCH(ownElementLoops)(); }

}  // namespace lowerdeck::kernels::fast
#endif
