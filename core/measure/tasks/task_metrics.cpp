#include "core/measure/tasks/task_metrics.h"

#include <algorithm>
#include <numeric>

#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using Samples = std::span<const TaskSample>;
using Metrics = std::vector<TaskMetric>;

std::vector<std::array<double, 2>> summedRatios(Samples samples) {
  std::vector<std::array<double, 2>> sums;
  for (const TaskSample& sample : samples) {
    sums.resize(std::max(sums.size(), sample.ratios.size()));
    for (size_t i = 0; i < sample.ratios.size(); ++i)
      sums[i] = {sums[i][0] + sample.ratios[i][0], sums[i][1] + sample.ratios[i][1]};
  }
  return sums;
}

Metrics classMetrics(Samples samples, const Ints& labels) {
  const auto share = [&](size_t side, int64_t top) {
    double right = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      const std::vector<float>& best = samples[i].vectors[side];
      const float truth = labels.empty() ? samples[i].vectors[0][0] : static_cast<float>(labels[i]);
      right += static_cast<double>(
          std::count(best.begin(), best.begin() + std::min(top, std::ssize(best)), truth));
    }
    return right / static_cast<double>(samples.size());
  };
  return {{"top1", "Top-1", share(0, 1), share(1, 1)}, {"top5", "Top-5", share(0, 5), share(1, 5)}};
}

Metrics boxMetrics(Samples samples) {
  constexpr int kOverlaps = 10;
  std::vector<Detections> truth;
  std::vector<Detections> found;
  for (const TaskSample& sample : samples) {
    truth.push_back(sample.truth);
    found.push_back(sample.found);
  }
  Metrics metrics;
  if (const std::optional<double> loosest = averagePrecision(found, truth, 0.5)) {
    double sum = *loosest;
    for (int step = 1; step < kOverlaps; ++step)
      sum += *averagePrecision(found, truth, 0.5 + 0.05 * step);
    metrics = {{"ap", "AP", 1, sum / kOverlaps}, {"ap50", "AP at 0.5", 1, *loosest}};
  }
  const auto counts = summedRatios(samples);
  metrics.insert(metrics.end(),
                 {{"boxes_kept", "Boxes kept", counts[0][0] + counts[1][0], counts[0][0]},
                  {"boxes_lost", "Boxes lost", 0, counts[1][0]},
                  {"boxes_new", "New boxes", 0, counts[2][0]}});
  return metrics;
}

Metrics maskMetrics(Samples samples) {
  auto classes = summedRatios(samples);
  std::erase_if(classes, [](const auto& counts) { return counts[1] == 0; });
  if (classes.empty()) return {};
  double sum = 0;
  for (const auto& [both, either] : classes) sum += both / either;
  return {{"iou", "IoU", 1, sum / static_cast<double>(classes.size())}};
}

// The share of the samples whose nearest other sample is the same for both models.
double neighboursKept(Samples samples) {
  constexpr size_t kMostSamples = 500;  // The work grows with the square.
  samples = samples.first(std::min(samples.size(), kMostSamples));
  const auto nearest = [&](size_t index, size_t side) {
    const std::vector<float>& own = samples[index].vectors[side];
    std::vector<float> likeness;
    for (const TaskSample& other : samples)
      likeness.push_back(
          std::transform_reduce(own.begin(), own.end(), other.vectors[side].begin(), 0.0F));
    likeness[index] = -2;
    return std::ranges::max_element(likeness) - likeness.begin();
  };
  double kept = 0;
  for (size_t index = 0; index < samples.size(); ++index)
    kept += nearest(index, 0) == nearest(index, 1) ? 1 : 0;
  return kept / static_cast<double>(samples.size());
}

}  // namespace

std::string TaskMetric::textOf(double value) const {
  if (name.starts_with("boxes")) return fmt::format("{:.0f}", value);
  if (name == "psnr" || name == "si_sdr") return fmt::format("{:.1f} dB", value);
  return fmt::format("{:.{}f}", value, name == "cosine" || name == "kl" ? 4 : 3);
}

Metrics taskMetricsOf(TaskKind kind, Samples samples, const Ints& labels,
                      const Shape& firstOutput) {
  const auto ratio = [&](size_t index) {
    const auto [sum, count] = summedRatios(samples).at(index);
    return sum / std::max(count, 1.0);
  };
  switch (kind) {
    case TaskKind::Classify:
      return classMetrics(samples, labels);
    case TaskKind::Detect:
      return boxMetrics(samples);
    case TaskKind::Segment:
      return maskMetrics(samples);
    case TaskKind::Restore:
      if (isSignal(firstOutput)) return {{"si_sdr", "SI-SDR", Difference::kMaxSqnrDb, ratio(0)}};
      return {{"psnr", "PSNR", Difference::kMaxSqnrDb, ratio(0)}};
    case TaskKind::Embed:
      if (samples.size() < 3) return {{"cosine", "Cosine", 1, ratio(0)}};
      return {{"cosine", "Cosine", 1, ratio(0)},
              {"neighbours_kept", "Nearest neighbours kept", 1, neighboursKept(samples)}};
    case TaskKind::Frames:
      return {{"agreement", "Agreement", 1, ratio(0)}};
    case TaskKind::Tokens:
      break;
  }
  return {{"agreement", "Next-token agreement", 1, ratio(0)}, {"kl", "KL divergence", 0, ratio(1)}};
}

}  // namespace lowerdeck
