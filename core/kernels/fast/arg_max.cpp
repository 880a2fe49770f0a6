#include "core/kernels/fast/arg_max.h"

#include <algorithm>
#include <limits>

namespace lowerdeck::kernels::fast {
namespace {

constexpr int32_t kLastPlace = 0xFFFF;

// With the code in the upper half of a key and its place, counted backward, in the lower, the
// search has no branch.
template <class Code, class Index>
Kernel argMaxAs(int64_t rows, int32_t classes) {
  return {[=](const Buffers& buffers) {
    const auto* codes = reinterpret_cast<const Code*>(buffers.inputs[0]);
    for (int64_t row = 0; row < rows; ++row, codes += classes) {
      int32_t best = std::numeric_limits<int32_t>::min();
      for (int32_t i = 0; i < classes; ++i)
        best = std::max(best, codes[i] << 16 | (kLastPlace - i));
      reinterpret_cast<Index*>(buffers.output)[row] = kLastPlace - (best & kLastPlace);
    }
  }};
}

template <class Index>
Kernel argMaxTo(ElementType codes, int64_t rows, int32_t classes) {
  if (codes == ElementType::Int8) return argMaxAs<int8_t, Index>(rows, classes);
  if (codes == ElementType::UInt8) return argMaxAs<uint8_t, Index>(rows, classes);
  return argMaxAs<int16_t, Index>(rows, classes);
}

}  // namespace

Kernel argMax(ElementType codes, int64_t rows, int64_t classes, ElementType indices) {
  if (sizeOf(codes) > 2 || classes > kLastPlace) return {};
  const auto make = indices == ElementType::Int32 ? argMaxTo<int32_t> : argMaxTo<int64_t>;
  return make(codes, rows, static_cast<int32_t>(classes));
}

}  // namespace lowerdeck::kernels::fast
