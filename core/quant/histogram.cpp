#include "core/quant/histogram.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/simd/float_loops.h"

namespace lowerdeck {
namespace {

// The bin that takes over `bin` when the width grows by 2^doublings.
int64_t coarserBin(int64_t bin, int doublings) { return bin >> std::min(doublings, 62); }

}  // namespace

Histogram::Histogram(std::span<const float> values, float min, float max) {
  const double low = std::min(min, 0.0F);
  const double high = std::max(max, 0.0F);
  constexpr double kNarrowestSpan = 1e-45;  // About the smallest float32.
  exponent_ = std::ilogb(std::max(high - low, kNarrowestSpan) / kMaxBins);
  while (binOf(high) - binOf(low) >= kMaxBins) ++exponent_;
  first_ = binOf(low);
  counts_.resize(binOf(high) - first_ + 1);
  count(values);
}

void Histogram::add(std::span<const float> values, float min, float max) {
  const bool fits = !counts_.empty() && min >= edge(0) && max < edge(std::ssize(counts_));
  if (fits) {
    count(values);
  } else if (counts_.empty()) {
    *this = Histogram(values, min, max);
  } else {
    merge(Histogram(values, min, max));
  }
}

int64_t Histogram::binOf(double value) const {
  return static_cast<int64_t>(std::floor(std::ldexp(value, -exponent_)));
}

void Histogram::count(std::span<const float> values) {
  const std::span<const float> blocks = simd::wholeBlocksOf(values);
  zeros_ += simd::countBlocks(blocks, exponent_, first_, counts_);
  for (const float value : values.subspan(blocks.size())) {
    zeros_ += value == 0 ? 1 : 0;
    ++counts_[binOf(value) - first_];
  }
}

void Histogram::merge(const Histogram& other) {
  if (other.counts_.empty()) return;
  if (counts_.empty()) {
    *this = other;
    return;
  }
  const int64_t offset = other.first_ - first_;
  if (other.exponent_ == exponent_ && offset >= 0 &&
      offset + std::ssize(other.counts_) <= std::ssize(counts_)) {
    zeros_ += other.zeros_;
    for (size_t i = 0; i < other.counts_.size(); ++i) counts_[offset + i] += other.counts_[i];
    return;
  }
  Histogram merged;
  merged.zeros_ = zeros_ + other.zeros_;
  const auto mergedBin = [&](const Histogram& part, int64_t index) {
    return coarserBin(part.first_ + index, merged.exponent_ - part.exponent_);
  };
  for (merged.exponent_ = std::max(exponent_, other.exponent_);; ++merged.exponent_) {
    merged.first_ = std::min(mergedBin(*this, 0), mergedBin(other, 0));
    const int64_t last = std::max(mergedBin(*this, std::ssize(counts_) - 1),
                                  mergedBin(other, std::ssize(other.counts_) - 1));
    merged.counts_.resize(last - merged.first_ + 1);
    if (std::ssize(merged.counts_) <= kMaxBins) break;
  }
  const auto add = [&](const Histogram& part) {
    for (int64_t i = 0; i < std::ssize(part.counts_); ++i) {
      merged.counts_[mergedBin(part, i) - merged.first_] += part.counts_[i];
    }
  };
  add(*this);
  add(other);
  *this = std::move(merged);
}

double Histogram::binWidth() const { return std::ldexp(1.0, exponent_); }

double Histogram::fractionOutside(double low, double high) const {
  int64_t total = 0;
  int64_t outside = 0;
  for (int64_t i = 0; i < std::ssize(counts_); ++i) {
    total += counts_[i];
    if (edge(i + 1) <= low || edge(i) > high) outside += counts_[i];
  }
  return total > 0 ? static_cast<double>(outside) / static_cast<double>(total) : 0;
}

}  // namespace lowerdeck
