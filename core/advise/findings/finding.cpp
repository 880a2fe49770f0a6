#include "core/advise/findings/finding.h"

#include <array>

#include "core/base/text.h"

namespace lowerdeck {
namespace {

struct CauseNames {
  std::string_view name;
  std::string_view title;
};

constexpr std::array<CauseNames, 11> kCauseNames{{
    {"outlier-channel", "One {} sets the range"},
    {"outlier-sample", "One sample sets the range"},
    {"shared-scale", "Unlike ranges share a scale"},
    {"clipping", "Values are clipped"},
    {"weight-rounding", "Rounding the weights hurts"},
    {"mean-shift", "Mean shifted by rounding"},
    {"bias-overflow", "A bias does not fit"},
    {"saturated-activation", "An activation saturates"},
    {"calibration-mismatch", "Calibration does not fit"},
    {"dead-channel", "Dead channel"},
    {"spread-loss", "The loss is spread over many layers"},
}};

}  // namespace

std::string_view nameOf(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)).name; }

std::string titleOf(const Finding& finding) {
  if (finding.isMask) return "A mask sets the range";
  return fmt::format(fmt::runtime(kCauseNames.at(static_cast<size_t>(finding.cause)).title),
                     finding.axis);
}

std::string shareText(const Finding& finding) {
  const Blame& blame = finding.blame;
  if (blame.high - blame.low > 0.6) return "its share of the error is uncertain";
  if (!blame.isCertain())
    return fmt::format("uncertain share, {:.0f}% to {:.0f}%", 100 * blame.low, 100 * blame.high);
  return blame.share < 0.01 ? "under 1% of the error"
                            : fmt::format("about {:.0f}% of the error", 100 * blame.share);
}

std::string searchText(const Findings& findings) {
  if (!findings.omission.empty()) return findings.omission;
  const std::string samples = countText(findings.sampleCount, "sample");
  return findings.list.empty() ? fmt::format("No single cause stands out on {}.", samples)
                               : fmt::format("Worst first, as measured on {}.", samples);
}

}  // namespace lowerdeck
