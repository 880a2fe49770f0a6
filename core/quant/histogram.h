#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lowerdeck {

// Counts in equal bins, for values whose range is not known beforehand. The bin width is a power of
// two and one edge lies at 0, so histograms of different ranges merge without any error.
class Histogram {
 public:
  static constexpr int64_t kMaxBins = 2048;

  Histogram() = default;
  // The values are finite, and `min` and `max` are their extremes.
  Histogram(std::span<const float> values, float min, float max);

  void merge(const Histogram& other);
  // The same as merging their histogram, but cheaper for a few values.
  void add(std::span<const float> values, float min, float max);

  // Bin i counts the values in [edge(i), edge(i + 1)).
  const std::vector<int64_t>& counts() const { return counts_; }
  double edge(int64_t bin) const { return static_cast<double>(first_ + bin) * binWidth(); }
  double binWidth() const;
  int64_t binOfZero() const { return -first_; }
  int64_t zeros() const { return zeros_; }  // How many of that bin's values are exactly 0.

  // The share of the values that lie in bins wholly outside [low, high].
  double fractionOutside(double low, double high) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(exponent_, first_, zeros_, counts_);
  }

 private:
  int64_t binOf(double value) const;  // Counted from the one that starts at 0.
  void count(std::span<const float> values);

  int exponent_ = 0;   // The bin width is 2^exponent_.
  int64_t first_ = 0;  // The first bin's lower edge, in bin widths.
  int64_t zeros_ = 0;
  std::vector<int64_t> counts_;
};

}  // namespace lowerdeck
