#include "core/tensor/simd/float_loops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/tensor/simd/panel_products.h"

// These add nothing to plain float arithmetic but compile time.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tensor/simd/float_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lowerdeck::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kBlockSize> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
// Half as many lanes, so that they widen to one vector of doubles.
constexpr hn::CappedTag<double, kBlockSize / 2> kDoubles;
constexpr hn::Rebind<float, decltype(kDoubles)> kNarrow;

template <class Code>
void quantizeTo(std::span<const float> values, Mapping mapping, Code* codes) {
  const hn::Rebind<hwy::MakeUnsigned<Code>, decltype(kFloats)> stored;
  const hn::RebindToUnsigned<decltype(kFloats)> words;
  for (size_t i = 0; i < values.size(); i += hn::Lanes(kFloats)) {
    const auto value = hn::LoadU(kFloats, values.data() + i);
    const auto steps = hn::IfThenZeroElse(
        hn::IsNaN(value), hn::Clamp(hn::Div(value, hn::Set(kFloats, mapping.scale)),
                                    hn::Set(kFloats, mapping.low), hn::Set(kFloats, mapping.high)));
    // Twice the fraction truncates to 1 or -1 from a half on, which rounds away from zero.
    const auto whole = hn::ConvertInRangeTo(kInts, steps);
    const auto fraction = hn::Sub(steps, hn::ConvertTo(kFloats, whole));
    const auto rounded = hn::Add(whole, hn::ConvertInRangeTo(kInts, hn::Add(fraction, fraction)));
    const auto code = hn::Add(rounded, hn::Set(kInts, mapping.zeroPoint));
    hn::StoreU(hn::TruncateTo(stored, hn::BitCast(words, code)), stored,
               reinterpret_cast<hwy::MakeUnsigned<Code>*>(codes) + i);
  }
}

template <class Stored>
hn::Vec<decltype(kNarrow)> realsAt(const Stored* stored, Mapping mapping) {
  if constexpr (std::is_same_v<Stored, float>) {
    return hn::LoadU(kNarrow, stored);
  } else {
    const hn::RebindToSigned<decltype(kNarrow)> ints;
    const auto codes =
        hn::PromoteTo(ints, hn::LoadU(hn::Rebind<Stored, decltype(kNarrow)>(), stored));
    return hn::Mul(hn::ConvertTo(kNarrow, hn::Sub(codes, hn::Set(ints, mapping.zeroPoint))),
                   hn::Set(kNarrow, mapping.scale));
  }
}

template <class Stored>
Difference differenceFrom(std::span<const float> reference, Mapping mapping, const Stored* actual) {
  const auto low = hn::Set(kNarrow, mapping.low);
  const auto high = hn::Set(kNarrow, mapping.high);
  auto signal = hn::Zero(kDoubles);
  auto noise = hn::Zero(kDoubles);
  auto largest = hn::Zero(kDoubles);
  for (size_t i = 0; i < reference.size(); i += hn::Lanes(kDoubles)) {
    // Comparisons, since Min and Max may drop a NaN.
    auto held = hn::LoadU(kNarrow, reference.data() + i);
    held = hn::IfThenElse(hn::Lt(held, low), low, hn::IfThenElse(hn::Gt(held, high), high, held));
    const auto expected = hn::PromoteTo(kDoubles, held);
    const auto error = hn::AbsDiff(hn::PromoteTo(kDoubles, realsAt(actual + i, mapping)), expected);
    signal = hn::Add(signal, hn::Mul(expected, expected));
    noise = hn::Add(noise, hn::Mul(error, error));
    largest = hn::Max(largest, error);
  }
  return {hn::ReduceSum(kDoubles, signal), hn::ReduceSum(kDoubles, noise),
          hn::ReduceMax(kDoubles, largest)};
}

// Returns lanes that are 0 where all values were finite: any other minus itself is NaN.
template <size_t kRows>
HWY_INLINE auto widenByRows(const float* rows, size_t length, float* mins, float* maxes) {
  auto faults = hn::Zero(kFloats);
  for (size_t c = 0; c < length; c += hn::Lanes(kFloats)) {
    auto least = hn::LoadU(kFloats, rows + c);
    auto most = least;
    auto fault = hn::Sub(least, least);
    HWY_UNROLL(8)
    for (size_t row = 1; row < kRows; ++row) {
      const auto value = hn::LoadU(kFloats, rows + row * length + c);
      least = hn::Min(least, value);
      most = hn::Max(most, value);
      fault = hn::Or(fault, hn::Sub(value, value));
    }
    faults = hn::Or(faults, fault);
    hn::StoreU(hn::Min(hn::LoadU(kFloats, mins + c), least), kFloats, mins + c);
    hn::StoreU(hn::Max(hn::LoadU(kFloats, maxes + c), most), kFloats, maxes + c);
  }
  return faults;
}

bool widenColumns(std::span<const float> values, std::span<float> mins, std::span<float> maxes) {
  constexpr size_t kRows = 8;  // So that no row waits for the extremes that the last one stored.
  auto faults = hn::Zero(kFloats);
  while (!values.empty()) {
    const bool many = values.size() >= kRows * mins.size();
    const size_t length = std::min(mins.size(), values.size());
    faults =
        hn::Or(faults, many ? widenByRows<kRows>(values.data(), length, mins.data(), maxes.data())
                            : widenByRows<1>(values.data(), length, mins.data(), maxes.data()));
    values = values.subspan(many ? kRows * length : length);
  }
  return hn::AllTrue(kFloats, hn::Eq(faults, hn::Zero(kFloats)));
}

// Bin b has the counters from b * 2^kWayBits on, and the lanes take turns with those.
template <int kWayBits, class Count>
int64_t countInWays(std::span<const float> values, int exponent, int64_t firstBin, Count* counts) {
  // Two factors, because one may be beyond a float.
  const auto first = hn::Set(kFloats, std::ldexp(1.0F, -exponent / 2));
  const auto second = hn::Set(kFloats, std::ldexp(1.0F, exponent / 2 - exponent));
  const auto ways = hn::Sub(hn::And(hn::Iota(kInts, 0), hn::Set(kInts, (1 << kWayBits) - 1)),
                            hn::Set(kInts, static_cast<int32_t>(firstBin * (1 << kWayBits))));
  constexpr size_t kBatch = 512;
  std::array<int32_t, kBatch> places;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t zeros = 0;
  for (size_t start = 0; start < values.size(); start += kBatch) {
    const size_t count = std::min(kBatch, values.size() - start);
    for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
      const auto value = hn::LoadU(kFloats, values.data() + start + i);
      zeros += hn::CountTrue(kFloats, hn::Eq(value, hn::Zero(kFloats)));
      const auto bin =
          hn::ConvertInRangeTo(kInts, hn::Floor(hn::Mul(hn::Mul(value, first), second)));
      hn::StoreU(hn::Add(hn::ShiftLeft<kWayBits>(bin), ways), kInts, places.data() + i);
    }
    for (size_t block = 0; block < count; block += kBlockSize) {
      HWY_UNROLL(16)
      for (size_t i = 0; i < kBlockSize; ++i) ++counts[places[block + i]];
    }
  }
  return static_cast<int64_t>(zeros);
}

// Neighbours often share a bin, and each would wait for the other's sum. So many values are counted
// in several ways, which are added up in the end.
int64_t countInBins(std::span<const float> values, int exponent, int64_t firstBin,
                    std::span<int64_t> counts) {
  constexpr int kWayBits = 2;
  if (values.size() < 2 * (counts.size() << kWayBits) || values.size() > UINT32_MAX)
    return countInWays<0>(values, exponent, firstBin, counts.data());
  std::vector<uint32_t> ways(counts.size() << kWayBits);
  const int64_t zeros = countInWays<kWayBits>(values, exponent, firstBin, ways.data());
  for (size_t bin = 0; bin < counts.size(); ++bin)
    counts[bin] += std::reduce(&ways[bin << kWayBits], ways.data() + ((bin + 1) << kWayBits));
  return zeros;
}

constexpr hn::CappedTag<float, kPanelRows> kPanelTag;
constexpr int64_t kRowLanes = hn::MaxLanes(kPanelTag);

// The rows of kVectors vectors, from vector `first` on, times one panel of columns.
template <int kVectors>
HWY_INLINE void addTile(const Panels& left, int64_t first, const float* right, int64_t depth,
                        float factor, float* sums, int64_t columnStride) {
  const float* rows[kVectors];
  hn::Vec<decltype(kPanelTag)> tile[kVectors][kPanelColumns];
  for (int v = 0; v < kVectors; ++v) {
    const int64_t row = (first + v) * kRowLanes;
    rows[v] = left.first + row / kPanelRows * left.stride + row % kPanelRows;
    for (auto& sum : tile[v]) sum = hn::Zero(kPanelTag);
  }
  for (int64_t k = 0; k < depth; ++k, right += kPanelColumns) {
    for (int c = 0; c < kPanelColumns; ++c) {
      const auto spread = hn::Set(kPanelTag, right[c]);
      for (int v = 0; v < kVectors; ++v)
        tile[v][c] =
            hn::Add(tile[v][c], hn::Mul(hn::LoadU(kPanelTag, rows[v] + k * kPanelRows), spread));
    }
  }
  for (int c = 0; c < kPanelColumns; ++c) {
    for (int v = 0; v < kVectors; ++v) {
      float* to = sums + c * columnStride + (first + v) * kRowLanes;
      hn::StoreU(hn::Add(hn::Mul(tile[v][c], hn::Set(kPanelTag, factor)), hn::LoadU(kPanelTag, to)),
                 kPanelTag, to);
    }
  }
}

void addPanels(Panels left, Panels right, int64_t depth, float factor, float* sums,
               int64_t columnStride) {
  const int64_t vectors = left.count * kPanelRows / kRowLanes;
  for (int64_t first = 0; first < vectors; first += 2) {
    for (int64_t panel = 0; panel < right.count; ++panel) {
      const float* columns = right.first + panel * right.stride;
      float* to = sums + panel * kPanelColumns * columnStride;
      if (first + 1 < vectors) {
        addTile<2>(left, first, columns, depth, factor, to, columnStride);
      } else {
        addTile<1>(left, first, columns, depth, factor, to, columnStride);
      }
    }
  }
}

}  // namespace
}  // namespace lowerdeck::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lowerdeck::simd {

HWY_EXPORT_T(ToInt8, quantizeTo<int8_t>);
HWY_EXPORT_T(ToInt16, quantizeTo<int16_t>);
HWY_EXPORT_T(FromFloats, differenceFrom<float>);
HWY_EXPORT_T(FromInt8, differenceFrom<int8_t>);
HWY_EXPORT_T(FromInt16, differenceFrom<int16_t>);
HWY_EXPORT(widenColumns);
HWY_EXPORT(countInBins);
HWY_EXPORT(addPanels);

void quantizeBlocks(std::span<const float> values, const Mapping& mapping, int8_t* codes) {
  HWY_DYNAMIC_DISPATCH_T(ToInt8)(values, mapping, codes);
}

void quantizeBlocks(std::span<const float> values, const Mapping& mapping, int16_t* codes) {
  HWY_DYNAMIC_DISPATCH_T(ToInt16)(values, mapping, codes);
}

Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const float* actual) {
  return HWY_DYNAMIC_DISPATCH_T(FromFloats)(reference, mapping, actual);
}

Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const int8_t* actual) {
  return HWY_DYNAMIC_DISPATCH_T(FromInt8)(reference, mapping, actual);
}

Difference differenceOfBlocks(std::span<const float> reference, const Mapping& mapping,
                              const int16_t* actual) {
  return HWY_DYNAMIC_DISPATCH_T(FromInt16)(reference, mapping, actual);
}

bool widenByBlocks(std::span<const float> values, std::span<float> mins, std::span<float> maxes) {
  return HWY_DYNAMIC_DISPATCH(widenColumns)(values, mins, maxes);
}

int64_t countBlocks(std::span<const float> values, int exponent, int64_t firstBin,
                    std::span<int64_t> counts) {
  return HWY_DYNAMIC_DISPATCH(countInBins)(values, exponent, firstBin, counts);
}

void addPanelProduct(Panels left, Panels right, int64_t depth, float factor, float* sums,
                     int64_t columnStride) {
  HWY_DYNAMIC_DISPATCH(addPanels)(left, right, depth, factor, sums, columnStride);
}

}  // namespace lowerdeck::simd
#endif
