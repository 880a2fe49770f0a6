#include "core/kernels/fast/linear_sum.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lowerdeck::kernels::fast {

std::optional<LinearSumPass> linearSumLike(const PairLoop& exact, double firstRatio,
                                           double secondRatio, const Encoding& encoding) {
  // The shift leaves room for the largest sum. Below 16 bits the factors are too coarse.
  const double reach = 255 * (std::abs(firstRatio) + std::abs(secondRatio)) + 2;
  if (!std::isless(reach, 0x1p15)) return std::nullopt;
  const int shift = 30 - std::ilogb(reach);

  std::vector<int8_t> xs(withSlack(kCodePairs));
  std::vector<int8_t> ys(xs.size());
  std::vector<int8_t> codes(xs.size());
  for (int64_t i = 0; i < kCodePairs; ++i) {
    xs[i] = static_cast<int8_t>(i >> 8);
    ys[i] = static_cast<int8_t>(i);
  }
  exact(reinterpret_cast<std::byte*>(xs.data()), reinterpret_cast<std::byte*>(ys.data()),
        kCodePairs, reinterpret_cast<std::byte*>(codes.data()));

  // Each pair bounds the offset from both sides: by its code, or if that is clamped, by 32 bits.
  const auto offsetFor = [&](int64_t first, int64_t second) -> std::optional<int32_t> {
    using Limits = std::numeric_limits<int32_t>;
    int64_t least = Limits::min();
    int64_t most = Limits::max();
    for (int64_t i = 0; i < kCodePairs && least <= most; ++i) {
      const int64_t sum = first * xs[i] + second * ys[i];
      const int64_t floor = int64_t{codes[i] - encoding.zeroPoint} << shift;
      const int64_t ceiling = floor + (int64_t{1} << shift) - 1;
      const int64_t low = codes[i] > encoding.range.low ? floor : Limits::min();
      const int64_t high = codes[i] < encoding.range.high ? ceiling : Limits::max();
      least = std::max(least, std::max<int64_t>(low, Limits::min()) - sum);
      most = std::min(most, std::min<int64_t>(high, Limits::max()) - sum);
    }
    return least <= most ? std::optional(static_cast<int32_t>(least)) : std::nullopt;
  };
  // Where the nearest factors miss a pair, their neighbours often do not.
  for (const int64_t firstStep : {0, -1, 1}) {
    for (const int64_t secondStep : {0, -1, 1}) {
      const auto first =
          static_cast<int32_t>(std::llround(std::ldexp(firstRatio, shift)) + firstStep);
      const auto second =
          static_cast<int32_t>(std::llround(std::ldexp(secondRatio, shift)) + secondStep);
      if (const std::optional<int32_t> offset = offsetFor(first, second)) {
        return LinearSumPass{first, second, *offset, shift, encoding};
      }
    }
  }
  return std::nullopt;
}

}  // namespace lowerdeck::kernels::fast
