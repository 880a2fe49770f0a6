#include "core/advise/fixes/range_search.h"

#include <algorithm>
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

}  // namespace

bool hasSearchableRange(const Graph& graph, ValueId id) {
  const Node* producer = graph.producer(id);
  const std::optional<tfl::Builtin> builtin =
      producer ? tfl::builtinOf(producer->op) : std::nullopt;
  if (!builtin) return !producer;
  const ScaleRule rule = scaleRuleOf(graph, *producer, *builtin);
  return rule == ScaleRule::Own || rule == ScaleRule::Joins;
}

Result<std::map<ValueId, FoundRange>> searchRanges(const QuietModel& model,
                                                   const std::map<ValueId, QuantParams>& now,
                                                   const SampleSet& samples, const Task& task) {
  std::map<ValueId, FoundRange> found;
  for (const auto& [id, quant] : now) {
    const auto zero = static_cast<float>(quant.zeroPoint());
    found[id].range = {quant.scale() * (-128 - zero), quant.scale() * (127 - zero)};
  }
  for (const std::vector<Stretch>& round : searchRounds()) {
    std::vector<Disturbance> candidates;
    for (const auto& [id, best] : found) {
      for (const Stretch stretch : round) {
        candidates.push_back(
            {{{id, asymmetricCodes(stretched(best.range, stretch), ElementType::Int8)}}});
      }
    }
    const auto noises = TRY(model.measure(candidates, samples, kMostSearchSamples, task));
    auto first = noises.begin();
    for (auto& [id, best] : found) {
      const auto least =
          std::ranges::min_element(first, first + std::ssize(round), {}, typicalNoise);
      best = {stretched(best.range, round[least - first]),
              best.savedNoise + typicalNoise(*first) - typicalNoise(*least)};
      first += std::ssize(round);
    }
  }
  return found;
}

}  // namespace lowerdeck
