#include "core/measure/fidelity.h"

#include <algorithm>

#include <cmath>
#include <numeric>
#include "core/measure/readouts.h"

namespace lowerdeck {
namespace {

// For each sample. An output counts against its signal in all samples.
std::vector<double> logitNoisesOf(const Fidelity& score) {
  const std::vector<Difference> totals = score.totalsOf(&SampleErrors::logits);
  std::vector<double> noises(score.errors.size());
  for (size_t sample = 0; sample < noises.size(); ++sample) {
    for (size_t i = 0; i < totals.size(); ++i) {
      if (totals[i].signal == 0) continue;
      noises[sample] += score.errors[sample].logits[i].noise / totals[i].signal;
    }
  }
  return noises;
}

double averageOf(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

std::vector<Difference> Fidelity::totalsOf(std::vector<Difference> SampleErrors::* kind) const {
  std::vector<Difference> totals;
  for (const SampleErrors& sample : errors) addDifferences(totals, sample.*kind);
  return totals;
}

std::optional<double> Fidelity::accuracy() const {
  return task.hasTruth && task.kind == TaskKind::Classify ? std::optional(task.main()->converted)
                                                          : std::nullopt;
}

void Fidelity::summarize() {
  task.summarize();
  const std::vector<Difference> totals = totalsOf(&SampleErrors::outputs);
  sampleCount = std::ssize(errors);
  sqnrDb = meanSqnrDb(totals);
  logitSqnrDb = meanSqnrDb(totalsOf(&SampleErrors::logits));
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].sqnrDb = totals.at(i).sqnrDb();
    const auto part = std::ranges::find(parts, outputs[i].name, &PartScore::name);
    if (part != parts.end()) *part = outputs[i];
  }
}

PartScore Fidelity::worst() const {
  const std::vector<Difference> totals = totalsOf(&SampleErrors::outputs);
  PartScore worst{outputs.empty() ? "" : outputs.front().name, Difference::kMaxSqnrDb};
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (totals[i].signal > 0 && outputs[i].sqnrDb < worst.sqnrDb) worst = outputs[i];
  }
  if (!failure.empty()) worst.sqnrDb = std::min(worst.sqnrDb, 0.0);
  return worst;
}

Gain gainBetween(const Fidelity& before, const Fidelity& after, int64_t count) {
  // Errors far below the usual one do not matter, however much they change.
  constexpr double kNegligibleShare = 0.2;
  const std::vector<double> old = logitNoisesOf(before);
  const std::vector<double> now = logitNoisesOf(after);
  const double negligible = kNegligibleShare * std::min(averageOf(old), averageOf(now)) + 1e-30;
  std::vector<double> gains(count);
  for (int64_t i = 0; i < count; ++i) {
    gains[i] = 10 * std::log10((old.at(i) + negligible) / (now.at(i) + negligible));
  }
  const double mean = averageOf(gains);
  for (double& gain : gains) gain = (gain - mean) * (gain - mean);
  return {mean, std::sqrt(averageOf(gains) / static_cast<double>(std::max<int64_t>(count - 1, 1)))};
}

}  // namespace lowerdeck
