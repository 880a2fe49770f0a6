#include "core/measure/tasks/task_metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using Samples = std::span<const TaskSample>;
using Metrics = std::vector<TaskMetric>;

// By how much a main metric may fall below float's before the harm is some, and severe. Against the
// float model's own answers every difference counts as a loss, so more is allowed.
struct Tolerance {
  std::string_view metric;
  std::array<double, 2> againstTruth;
  std::array<double, 2> againstFloat;
};
constexpr double kExactDb = Difference::kMaxSqnrDb;
constexpr auto kTolerances = std::to_array<Tolerance>({
    {"top1", {0.01, 0.03}, {0.03, 0.1}},
    {"ap", {0.01, 0.03}, {0.15, 0.3}},
    {"iou", {0.01, 0.03}, {0.03, 0.1}},
    {"psnr", {0.2, 1}, {kExactDb - 35, kExactDb - 28}},
    {"si_sdr", {0.3, 1.5}, {kExactDb - 25, kExactDb - 15}},
    {"cosine", {}, {0.01, 0.05}},
    {"agreement", {0.01, 0.03}, {0.02, 0.1}},
});

TaskSample::Ratios summedRatios(Samples samples, size_t side) {
  TaskSample::Ratios sums;
  for (const TaskSample& sample : samples) {
    const TaskSample::Ratios& ratios = sample.ratios[side];
    sums.resize(std::max(sums.size(), ratios.size()));
    for (size_t i = 0; i < ratios.size(); ++i)
      sums[i] = {sums[i][0] + ratios[i][0], sums[i][1] + ratios[i][1]};
  }
  return sums;
}

TaskMetric topMetric(Samples samples, int64_t top, bool hasTruth) {
  std::array<int64_t, 2> right{};
  int64_t both = 0;
  for (const TaskSample& sample : samples) {
    const float truth = (hasTruth ? sample.trueAnswers : sample.vectors[0])[0];
    const auto hits = [&](size_t side) {
      const std::vector<float>& best = sample.vectors[side];
      return std::count(best.begin(), best.begin() + std::min(top, std::ssize(best)), truth);
    };
    right = {right[0] + hits(0), right[1] + hits(1)};
    both += hits(0) * hits(1);
  }
  const int64_t count = std::ssize(samples);
  return {fmt::format("top{}", top), fmt::format("Top-{}", top),
          estimateFraction(right[0], count).value, estimateFraction(right[1], count).value,
          estimatePairedDrop(right[0] - both, right[1] - both, count)};
}

Metrics boxMetrics(Samples samples) {
  constexpr int kOverlaps = 10;
  std::vector<Detections> truth;
  std::array<std::vector<Detections>, 2> found;
  for (const TaskSample& sample : samples) {
    truth.push_back(sample.trueBoxes);
    for (const size_t side : {0, 1}) found[side].push_back(sample.boxes[side]);
  }
  const auto precisionOf = [&](size_t side, int overlaps) {
    double sum = 0;
    for (int step = 0; step < overlaps; ++step)
      sum += *averagePrecision(found[side], truth, kSameBoxOverlap + 0.05 * step);
    return sum / overlaps;
  };
  Metrics metrics;
  if (averagePrecision(found[0], truth, kSameBoxOverlap)) {
    metrics = {{"ap", "AP", precisionOf(0, kOverlaps), precisionOf(1, kOverlaps)},
               {"ap50", "AP at 0.5", precisionOf(0, 1), precisionOf(1, 1)}};
  }
  const TaskSample::Ratios counts = summedRatios(samples, 1);
  metrics.insert(metrics.end(),
                 {{"boxes_kept", "Boxes kept", counts[0][0] + counts[1][0], counts[0][0]},
                  {"boxes_lost", "Boxes lost", 0, counts[1][0]},
                  {"boxes_new", "New boxes", 0, counts[2][0]}});
  return metrics;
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

Metrics metricsOf(TaskKind kind, Samples samples, bool hasTruth) {
  const std::array sums{summedRatios(samples, 0), summedRatios(samples, 1)};
  Metrics metrics;
  const auto addRatio = [&](const char* name, const char* title, size_t index = 0) {
    if (const std::optional<double> converted = meanOf({sums[1].at(index)}))
      metrics.push_back({name, title, *meanOf({sums[0].at(index)}), *converted});
  };
  switch (kind) {
    case TaskKind::Classify:
      return {topMetric(samples, 1, hasTruth), topMetric(samples, 5, hasTruth)};
    case TaskKind::Detect:
      return boxMetrics(samples);
    case TaskKind::Segment:
      if (meanOf(sums[1]))
        metrics.push_back({"iou", "IoU", meanOf(sums[0]).value_or(1), *meanOf(sums[1])});
      break;
    case TaskKind::Restore:
      samples[0].isPicture ? addRatio("psnr", "PSNR") : addRatio("si_sdr", "SI-SDR");
      break;
    case TaskKind::Embed:
      addRatio("cosine", "Cosine");
      if (samples.size() >= 3)
        metrics.push_back(
            {"neighbours_kept", "Nearest neighbours kept", 1, neighboursKept(samples)});
      break;
    case TaskKind::Frames:
      addRatio("agreement", "Agreement");
      break;
    case TaskKind::Tokens:
      addRatio("agreement", "Next-token agreement");
      addRatio("kl", "KL divergence", 1);
      break;
  }
  return metrics;
}

}  // namespace

int TaskMetric::decimals() const {
  if (name.starts_with("boxes")) return 0;
  return name == "psnr" || name == "si_sdr" ? 1 : name == "cosine" || name == "kl" ? 4 : 3;
}

std::string TaskMetric::textOf(double value) const {
  const bool isInDecibels = decimals() == 1;
  if (isInDecibels && value >= kExactDb) return "exact";
  return fmt::format("{:.{}f}{}", value, decimals(), isInDecibels ? " dB" : "");
}

void TaskResult::summarize() {
  kind = samples.empty() ? std::nullopt : samples[0].kind;
  if (std::ranges::count(samples, kind, &TaskSample::kind) < std::ssize(samples)) kind.reset();
  hasTruth = kind && std::ranges::all_of(samples, &TaskSample::hasTruth);
  metrics = kind ? metricsOf(*kind, samples, hasTruth) : Metrics();
}

const TaskMetric* TaskResult::find(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &TaskMetric::name);
  return found == metrics.end() ? nullptr : &*found;
}

const TaskMetric* TaskResult::main() const {
  const bool hasMain =
      !metrics.empty() && std::ranges::count(kTolerances, metrics[0].name, &Tolerance::metric) > 0;
  return hasMain ? metrics.data() : nullptr;
}

Harm TaskResult::harm(double worstSqnrDb) const {
  double fall = -worstSqnrDb;
  std::array<double, 2> limits{-25, -15};
  if (const TaskMetric* metric = main()) {
    const Tolerance& tolerance = *std::ranges::find(kTolerances, metric->name, &Tolerance::metric);
    fall = metric->inFloat - metric->converted;
    limits = hasTruth ? tolerance.againstTruth : tolerance.againstFloat;
  }
  return fall > limits[1] ? Harm::Severe : fall > limits[0] ? Harm::Some : Harm::None;
}

int compareAtTask(const TaskResult& before, const TaskResult& after) {
  if (!before.main() || !after.main() || before.samples.size() < 2) return 0;
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < before.samples.size(); ++i) {
    const double gain = before.samples[i].loss - after.samples.at(i).loss;
    sum += gain;
    squares += gain * gain;
  }
  const auto count = static_cast<double>(before.samples.size());
  const double standardError =
      std::sqrt(std::max(squares - sum * sum / count, 0.0) * count / (count - 1));
  const double change = after.main()->converted - before.main()->converted;
  if (std::abs(sum) <= 1.5 * standardError || sum * change <= 0) return 0;
  return change > 0 ? 1 : -1;
}

}  // namespace lowerdeck
