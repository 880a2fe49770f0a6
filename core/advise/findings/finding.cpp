#include "core/advise/findings/finding.h"

#include <array>

#include "core/base/text.h"

namespace lowerdeck {
namespace {

struct CauseNames {
  std::string_view name;
  std::string_view title;
};

constexpr std::array<CauseNames, 10> kCauseNames{{
    {"outlier-channel", "One channel sets the range"},
    {"outlier-sample", "One sample sets the range"},
    {"shared-scale", "Unlike ranges share a scale"},
    {"clipping", "Values are clipped"},
    {"weight-rounding", "Rounding the weights hurts"},
    {"mean-shift", "Mean shifted by rounding"},
    {"bias-overflow", "A bias does not fit"},
    {"saturated-activation", "An activation saturates"},
    {"calibration-mismatch", "Calibration does not fit"},
    {"dead-channel", "Dead channel"},
}};

}  // namespace

std::string_view nameOf(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)).name; }
std::string_view titleOf(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)).title; }

std::string shareText(const Finding& finding) {
  const double percent = 100 * finding.blame.share();
  return percent < 1 ? "under 1% of the error" : fmt::format("{:.0f}% of the error", percent);
}

std::string searchText(const Findings& findings) {
  if (!findings.omission.empty()) return findings.omission;
  const std::string samples = countText(findings.sampleCount, "sample");
  return findings.list.empty() ? fmt::format("No single cause stands out on {}.", samples)
                               : fmt::format("Worst first, as measured on {}.", samples);
}

}  // namespace lowerdeck
