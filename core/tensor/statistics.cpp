#include "core/tensor/statistics.h"

#include <cmath>

namespace lowerdeck {

void Summary::merge(const Summary& other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  sum += other.sum;
  finite += other.finite;
  notFinite += other.notFinite;
}

float Summary::largestMagnitude() const {
  return finite > 0 ? std::max(std::abs(min), std::abs(max)) : 0;
}

Summary summarize(std::span<const float> values) {
  Summary summary;
  for (const float value : values) {
    if (!std::isfinite(value)) {
      ++summary.notFinite;
      continue;
    }
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
    summary.sum += value;
  }
  summary.finite = std::ssize(values) - summary.notFinite;
  return summary;
}

std::vector<float> largestMagnitudes(const Tensor& floats, int64_t axis) {
  std::vector<float> largest(floats.shape()[axis]);
  const std::span<const float> values = floats.data<float>();
  const auto run = static_cast<size_t>(stridesOf(floats.shape())[axis]);
  for (size_t first = 0; first < values.size(); first += run) {
    float& channel = largest[first / run % largest.size()];
    for (const float value : values.subspan(first, run)) {
      channel = std::max(channel, std::abs(value));
    }
  }
  return largest;
}

void Difference::merge(const Difference& other) {
  signal += other.signal;
  noise += other.noise;
  largest = std::max(largest, other.largest);
}

double Difference::sqnrDb() const {
  if (noise == 0) return kMaxSqnrDb;
  return std::clamp(10 * std::log10(signal / noise), -kMaxSqnrDb, kMaxSqnrDb);
}

Difference difference(std::span<const float> reference, std::span<const float> actual) {
  CHECK(reference.size() == actual.size());
  Difference result;
  for (size_t i = 0; i < reference.size(); ++i) {
    const double expected = reference[i];
    double error = std::abs(actual[i] - expected);
    if (std::isfinite(error)) {
      result.signal += expected * expected;
    } else {
      const bool same = actual[i] == expected || (std::isnan(actual[i]) && std::isnan(expected));
      error = same ? 0 : std::numeric_limits<double>::infinity();
    }
    result.noise += error * error;
    result.largest = std::max(result.largest, error);
  }
  return result;
}

std::string sqnrText(double sqnrDb) {
  return sqnrDb >= Difference::kMaxSqnrDb ? "exact" : fmt::format("{:.1f} dB", sqnrDb);
}

}  // namespace lowerdeck
