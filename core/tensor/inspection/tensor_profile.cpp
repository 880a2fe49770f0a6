#include "core/tensor/inspection/tensor_profile.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lowerdeck {
namespace {

// Calls visit(first, reals) for one run of elements after another.
template <class Visit>
Result<void> forEachBlock(const TensorSlice& slice, const Task& task, Visit visit) {
  constexpr int64_t kBlock = 1 << 18;
  const int64_t size = slice.rows() * slice.columns();
  for (int64_t first = 0; first < size; first += kBlock) {
    TRY(task.report("Reading the tensor", first, size));
    visit(first, slice.reals(first, std::min(kBlock, size - first)));
  }
  return {};
}

void layOutBins(TensorProfile& profile, bool holdsIntegers, int64_t mostBins) {
  profile.low = profile.summary.min;
  profile.high = profile.summary.max;
  auto bins = static_cast<double>(mostBins);
  if (holdsIntegers || profile.low == profile.high) {
    const double integers = profile.high - profile.low + 1;
    const double width = std::ceil(integers / bins);
    bins = std::ceil(integers / width);
    profile.low -= 0.5;
    profile.high = profile.low + bins * width;
  }
  profile.counts.resize(static_cast<size_t>(bins));
}

int64_t dividedUp(int64_t count, int64_t by) { return (count + by - 1) / by; }

}  // namespace

Result<TensorProfile> profileOf(const TensorSlice& slice, int64_t mostBins, const Task& task) {
  TensorProfile profile;
  TRY(forEachBlock(slice, task, [&](int64_t, const std::vector<float>& values) {
    profile.summary.merge(summarize(values));
    profile.zeros += std::ranges::count(values, 0.0f);
  }));
  if (profile.summary.finite == 0) return profile;

  layOutBins(profile, !slice.quant && !isFloat(slice.elements.element()), mostBins);
  const double mean = profile.summary.mean();
  const double span = profile.high - profile.low;  // 0 for a lone value that swallows the 0.5.
  const double perUnit = span > 0 ? static_cast<double>(profile.counts.size()) / span : 0;
  double squares = 0;
  TRY(forEachBlock(slice, task, [&](int64_t, const std::vector<float>& values) {
    for (const float value : values) {
      if (!std::isfinite(value)) continue;
      squares += (value - mean) * (value - mean);
      const auto bin = static_cast<size_t>((value - profile.low) * perUnit);
      ++profile.counts[std::min(bin, profile.counts.size() - 1)];
    }
  }));
  profile.deviation = std::sqrt(squares / static_cast<double>(profile.summary.finite));
  return profile;
}

Result<TensorOverview> overviewOf(const TensorSlice& slice, int64_t mostSide, const Task& task) {
  const int64_t columns = slice.columns();
  if (columns == 0) return TensorOverview();
  const int64_t tall = dividedUp(slice.rows(), mostSide);
  const int64_t wide = dividedUp(columns, mostSide);
  TensorOverview map{dividedUp(slice.rows(), tall), dividedUp(columns, wide)};
  map.values.assign(map.rows * map.columns, std::numeric_limits<float>::quiet_NaN());
  map.elements.resize(map.values.size());
  TRY(forEachBlock(slice, task, [&](int64_t element, const std::vector<float>& values) {
    for (const float value : values) {
      const int64_t cell = element / columns / tall * map.columns + element % columns / wide;
      const float held = map.values[cell];
      if (std::isnan(held) || (std::isfinite(value) && std::abs(value) > std::abs(held))) {
        if (std::isfinite(value)) map.values[cell] = value;
        map.elements[cell] = element;
      }
      ++element;
    }
  }));
  return map;
}

Result<TensorChange> changeBetween(const TensorSlice& before, const TensorSlice& after,
                                   const Task& task) {
  CHECK(before.elements.shape() == after.elements.shape());
  TensorChange change;
  TRY(forEachBlock(after, task, [&](int64_t first, const std::vector<float>& fresh) {
    const std::vector<float> old = before.reals(first, std::ssize(fresh));
    change.difference.merge(difference(old, fresh));
    for (size_t i = 0; i < old.size(); ++i)
      change.changed += isSameNumber(old[i], fresh[i]) ? 0 : 1;
  }));
  return change;
}

Result<Tensor> differenceOf(const TensorSlice& before, const TensorSlice& after, const Task& task) {
  CHECK(before.elements.shape() == after.elements.shape());
  Tensor result(ElementType::Float32, after.elements.shape());
  const std::span<float> out = result.mutableData<float>();
  TRY(forEachBlock(after, task, [&](int64_t first, const std::vector<float>& fresh) {
    const std::vector<float> old = before.reals(first, std::ssize(fresh));
    for (size_t i = 0; i < old.size(); ++i)
      out[first + i] = isSameNumber(old[i], fresh[i]) ? 0 : fresh[i] - old[i];
  }));
  return result;
}

}  // namespace lowerdeck
