#include "core/advise/fixes/range_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/quant/scale_rules.h"
#include "core/quant/scales.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostSearchSamples = 32;

struct Stretch {
  float low = 1;
  float high = 1;
};
// First both ends together, then each alone. Each round starts with the range as it is.
const std::vector<std::vector<Stretch>>& searchRounds() {
  static const std::vector<std::vector<Stretch>> kRounds{
      {{1, 1},
       {1.25F, 1.25F},
       {0.8F, 0.8F},
       {0.6F, 0.6F},
       {0.4F, 0.4F},
       {0.2F, 0.2F},
       {0.1F, 0.1F},
       {0.04F, 0.04F},
       {0.01F, 0.01F}},
      {{1, 1}, {0.4F, 1}, {0.75F, 1}, {1.3F, 1}, {1, 0.4F}, {1, 0.75F}, {1, 1.3F}}};
  return kRounds;
}

double meanNoise(const std::vector<double>& noises) {
  return std::reduce(noises.begin(), noises.end()) / static_cast<double>(noises.size());
}

// Among many samples the worst is left out, or one that is broken would keep its range.
double typicalNoise(const std::vector<double>& noises) {
  constexpr size_t kEnoughToTrim = 16;
  const double sum = std::reduce(noises.begin(), noises.end());
  const auto count = static_cast<double>(noises.size());
  return noises.size() < kEnoughToTrim ? sum / count
                                       : (sum - std::ranges::max(noises)) / (count - 1);
}

RealRange stretched(RealRange range, Stretch by) {
  return {range.min * by.low, range.max * by.high};
}

// Of the values, `size` at a time, the four groups with the most noise, unless they have little.
Result<std::map<ValueId, QuantParams>> loudestGroupsOf(const std::map<ValueId, QuantParams>& values,
                                                       size_t size,
                                                       const SensitivityAnalysis& model,
                                                       const SampleSet& samples, const Task& task) {
  constexpr size_t kMostGroups = 16;
  constexpr int64_t kSamples = 8;
  constexpr double kLeastShare = 0.01;
  std::vector<Perturbation> groups;
  for (const auto& value : values) {
    if (groups.empty() || groups.back().int8Values.size() == size) groups.emplace_back();
    groups.back().int8Values.insert(value);
  }
  const auto noises = TRY(model.measure(groups, samples, kSamples, task));
  std::multimap<double, size_t, std::greater<>> ranked;
  double total = 0;
  for (size_t i = 0; i < noises.size(); ++i) {
    total += ranked.emplace(std::reduce(noises[i].begin(), noises[i].end()), i)->first;
  }
  std::map<ValueId, QuantParams> loudest;
  for (size_t taken = 0; const auto& [noise, i] : ranked) {
    if (taken++ == kMostGroups || noise <= kLeastShare * total) break;
    loudest.insert(groups[i].int8Values.begin(), groups[i].int8Values.end());
  }
  return loudest;
}

}  // namespace

bool hasSearchableRange(const Graph& graph, ValueId id) {
  const Node* producer = graph.producer(id);
  if (!producer) return true;
  const ScaleRule rule = scaleRuleAt(graph, *producer);
  return rule == ScaleRule::Own || rule == ScaleRule::Joins;
}

Result<std::map<ValueId, QuantParams>> noisiestValues(const Conversion& conversion,
                                                      const SensitivityAnalysis& model,
                                                      const SampleSet& samples, const Task& task) {
  std::map<ValueId, QuantParams> values = int8CodingsOf(conversion);
  std::erase_if(values, [&](const auto& value) {
    return !hasSearchableRange(conversion.floatGraph, value.first);
  });
  // Groups first, of the size at which both rounds take equally long.
  const auto size = static_cast<size_t>(std::sqrt(static_cast<double>(values.size())) / 2);
  if (size > 2) values = TRY(loudestGroupsOf(values, size, model, samples, task));
  return loudestGroupsOf(values, 1, model, samples, task);
}

Result<std::map<ValueId, FoundRange>> searchRanges(const SensitivityAnalysis& model,
                                                   const std::map<ValueId, QuantParams>& now,
                                                   const SampleSet& samples, const Task& task,
                                                   double leastNoise) {
  // What is left out saves time, and buys the others no more samples.
  const auto samplesFor = [&](const std::vector<Stretch>& round) {
    return model.affordableSamples(std::ssize(now) * std::ssize(round), kMostSearchSamples);
  };
  std::map<ValueId, FoundRange> found;
  std::vector<Perturbation> asTheyAre;
  for (const auto& [id, quant] : now) {
    found[id].range = codedRangeOf(quant, ElementType::Int8);
    if (leastNoise > 0) asTheyAre.push_back({{{id, quant}}});
  }
  const auto own = TRY(model.measure(asTheyAre, samples, samplesFor(searchRounds().back()), task));
  for (size_t i = 0; i < own.size(); ++i) {
    if (meanNoise(own[i]) < leastNoise) found.erase(asTheyAre[i].int8Values.begin()->first);
  }
  for (const std::vector<Stretch>& round : searchRounds()) {
    std::vector<Perturbation> candidates;
    for (const auto& [id, best] : found) {
      for (const Stretch stretch : round) {
        candidates.push_back(
            {{{id, asymmetricCodes(stretched(best.range, stretch), ElementType::Int8)}}});
      }
    }
    const auto noises = TRY(model.measure(candidates, samples, samplesFor(round), task));
    // The fine round hears every sample, or it would cut into the widest of the sound ones.
    const auto noiseOf = &round == &searchRounds().front() ? typicalNoise : meanNoise;
    auto first = noises.begin();
    for (auto& [id, best] : found) {
      const auto least = std::ranges::min_element(first, first + std::ssize(round), {}, noiseOf);
      best = {stretched(best.range, round[least - first]),
              best.savedNoise + noiseOf(*first) - noiseOf(*least)};
      first += std::ssize(round);
    }
  }
  return found;
}

}  // namespace lowerdeck
