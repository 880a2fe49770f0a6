#pragma once

#include <limits>
#include <span>
#include <vector>

#include <string>
#include "core/tensor/tensor.h"

namespace lowerdeck {

// The extremes and mean of the finite values seen so far.
struct Summary {
  float min = std::numeric_limits<float>::infinity();
  float max = -std::numeric_limits<float>::infinity();
  double sum = 0;
  int64_t finite = 0;
  int64_t notFinite = 0;

  void merge(const Summary& other);
  double mean() const { return finite > 0 ? sum / static_cast<double>(finite) : 0; }
  float largestMagnitude() const;
};
Summary summarize(std::span<const float> values);

// The largest |value| at each index of `axis` of a float32 tensor.
std::vector<float> largestMagnitudes(const Tensor& floats, int64_t axis);

// How far values are from their reference, over any number of samples.
struct Difference {
  double signal = 0;   // Sum of reference^2
  double noise = 0;    // Sum of (actual - reference)^2
  double largest = 0;  // Largest |actual - reference|; infinite if only one side is finite.

  void merge(const Difference& other);
  // 10 log10(signal / noise), held within ±kMaxSqnrDb so that it is always a number.
  double sqnrDb() const;
  static constexpr double kMaxSqnrDb = 200;
};
Difference difference(std::span<const float> reference, std::span<const float> actual);

// "39.8 dB", or "exact" where there is no error.
std::string sqnrText(double sqnrDb);

}  // namespace lowerdeck
