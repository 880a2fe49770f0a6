#include "core/advise/findings/findings.h"

#include <algorithm>
#include <cmath>

#include "core/advise/findings/blame.h"
#include "core/project/cached.h"
#include "core/quant/layers.h"

namespace lowerdeck {
namespace {

using findings::Suspect;

constexpr int64_t kMostSearchedNodes = 5000;  // Each needs a session of the float engine.
constexpr size_t kMostFurtherSuspects = 6;
constexpr double kLeastListedShare = 0.05;
constexpr double kMostlyExplained = 0.4;

// A sample costs as much here as some tens do in the comparison. So a larger model gets fewer, and
// so does a shorter comparison.
int64_t affordableSampleCount(const Graph& graph, int64_t compared) {
  constexpr int64_t kLeastBudget = 8'000'000;  // Activations, over all samples.
  constexpr int64_t kMostBudget = 24'000'000;
  constexpr int64_t kComparedPerSample = 50;
  constexpr int64_t kSteadyCount = 6;
  constexpr int64_t kMultiplyAddsPerActivation = 32;
  int64_t cost = 1;
  for (const QuantizedLayer& layer : quantizedLayers(graph)) {
    const TensorType& type = graph.type(layer.output.value);
    cost += type.sizeOrZero() + layer.multiplyAdds / kMultiplyAddsPerActivation;
  }
  const int64_t usual = std::max(compared / kComparedPerSample, kSteadyCount);
  return std::clamp<int64_t>(std::clamp(usual, kLeastBudget / cost, kMostBudget / cost), 2, 64);
}

// The worst of each cause, and then those that promise most. An early error counts for more: on the
// corpus's networks it reaches the output some tens of times as strongly as a late one.
std::vector<Suspect> likeliestOf(const Graph& graph, std::vector<Suspect> suspects) {
  constexpr double kEarlyGain = 30;
  std::unordered_map<NodeId, double> gains;
  for (const Node* node : graph.executionOrder()) {
    const double depth = static_cast<double>(gains.size()) / static_cast<double>(graph.nodeCount());
    gains[node->id] = std::pow(kEarlyGain, 1 - depth);
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::severity);
  std::vector<Suspect> likeliest;
  std::vector<Suspect> others;
  std::set<std::pair<Cause, bool>> kinds;
  for (Suspect& suspect : suspects) {
    const bool isFirst = (suspect.isSevere() || suspect.noteworthy) &&
                         kinds.emplace(suspect.finding.cause, suspect.noteworthy).second;
    if (isFirst || !suspect.part.isEmpty())
      (isFirst ? likeliest : others).push_back(std::move(suspect));
  }
  std::ranges::stable_sort(others, std::greater(), [&](const Suspect& suspect) {
    return suspect.severity * suspect.persistence * gains.at(suspect.finding.node);
  });
  others.resize(std::min(others.size(), kMostFurtherSuspects));
  std::ranges::move(others, std::back_inserter(likeliest));
  return likeliest;
}

// In a small model every part has a large share, so an ordinary one must stand out from the rest.
bool costsEnough(const Suspect& suspect, const findings::Screening& screening) {
  constexpr double kTimesAnEvenShare = 8;
  const auto parts = static_cast<double>(screening.origins().size() + screening.profiles().size());
  const double share = suspect.finding.blame.share;
  return share >= kLeastListedShare && (suspect.isSevere() || share >= kTimesAnEvenShare / parts);
}

// Those that the float graph has too, so that a recipe can name them.
std::vector<NodeId> layersAmong(const Conversion& conversion, const std::set<NodeId>& nodes) {
  std::vector<NodeId> layers;
  std::ranges::copy_if(nodes, std::back_inserter(layers),
                       [&](NodeId id) { return conversion.floatGraph.findNode(id) != nullptr; });
  return layers;
}

std::set<NodeId> nodesAround(const Graph& graph, const std::set<ValueId>& values) {
  std::set<NodeId> nodes;
  for (const ValueId value : values) {
    if (const Node* producer = graph.producer(value)) nodes.insert(producer->id);
    nodes.insert(graph.users(value).begin(), graph.users(value).end());
  }
  return nodes;
}

std::set<NodeId> giversOf(const findings::Screening& screening, const findings::ErrorSource& part) {
  std::set<NodeId> nodes;
  for (const ValueId value : part.values) {
    const Node* producer = screening.graph().producer(value);
    if (producer && screening.originOf(value) == value) nodes.insert(producer->id);
  }
  return nodes;
}

Finding completed(const findings::Screening& screening, Suspect suspect) {
  const Conversion& conversion = screening.conversion();
  suspect.finding.involved =
      layersAmong(conversion, nodesAround(screening.graph(), suspect.part.values));
  suspect.finding.givers = layersAmong(conversion, giversOf(screening, suspect.part));
  suspect.finding.weighted = layersAmong(conversion, suspect.part.weights);
  return std::move(suspect.finding);
}

Result<std::vector<Finding>> listFindings(const findings::Screening& screening,
                                          const findings::MixedEngine& engine,
                                          std::vector<Suspect> suspects, const Task& task) {
  std::ranges::stable_sort(suspects, {}, [](const Suspect& suspect) {
    const double share = suspect.finding.blame.share;
    return std::pair(share >= kLeastListedShare ? -share : 0, suspect.finding.cause);
  });
  std::vector<Finding> list;
  for (Suspect& suspect : suspects) {
    const bool isNews = std::ranges::count(list, suspect.finding.cause, &Finding::cause) == 0;
    if (!costsEnough(suspect, screening) && !(suspect.noteworthy && isNews)) continue;
    if (suspect.unexplained != ValueId::None &&
        !TRY(explainWideRanges(screening, engine, suspect, task))) {
      continue;
    }
    list.push_back(completed(screening, std::move(suspect)));
  }
  return list;
}

// Worst first. Errors that partly cancel would add up to more than all, so none of them is certain.
void rank(std::vector<Finding>& list, Harm harm) {
  constexpr double kLargeShare = 0.25;
  std::ranges::stable_sort(list, std::greater(), [](const Finding& f) { return f.blame.share; });
  double total = 0;
  for (const Finding& finding : list) total += finding.blame.share;
  for (Finding& finding : list) {
    Blame& blame = finding.blame;
    if (total > 1) {
      blame.low = std::max(std::min(blame.low, blame.share - (total - 1)), 0.0);
      blame.share /= total;
    }
    if (blame.share < kLeastListedShare) continue;
    const bool isMain = &finding == list.data() || blame.share >= kLargeShare;
    finding.harm = isMain ? harm : std::min(harm, Harm::Some);
  }
}

Result<Findings> searchCauses(const Conversion& conversion, const Evaluation& evaluation,
                              const Task& task) {
  using namespace findings;
  const Graph& graph = conversion.timeline.result();
  const auto isCoded = [](const Value* value) { return value->type.quant.has_value(); };
  if (std::ranges::none_of(graph.values(), isCoded)) {
    return Findings{.omission = "The model has no integer codes, so there is nothing to find."};
  }
  if (graph.nodeCount() > kMostSearchedNodes) {
    return fail("the model has {} operators, and the search takes up to {}.", graph.nodeCount(),
                kMostSearchedNodes);
  }
  const SampleSet& samples = evaluation.samples;
  const Ints chosen = spreadIndices(samples.size(), affordableSampleCount(graph, samples.size()));
  const MixedEngine engine = TRY(MixedEngine::create(conversion, task));
  const Survey survey = TRY(surveyValues(conversion, engine, samples, chosen, task));

  Screening screening(conversion, survey);
  for (const auto screen :
       {screenBiasOverflows, screenSharedScales, screenSaturation, screenOutlierChannels,
        screenDeadChannels, screenCalibration, screenClipping, screenWeights}) {
    screen(screening);
  }
  std::vector<Suspect> suspects = likeliestOf(graph, screening.suspects());
  TRY(measureBlame(screening, engine, samples, chosen, suspects, task));
  std::vector<Finding> list = TRY(listFindings(screening, engine, std::move(suspects), task));
  const Harm harm = evaluation.comparison.harm();
  double explained = 0;
  for (const Finding& finding : list) explained += finding.blame.share;
  if (harm != Harm::None && explained < kMostlyExplained) {
    std::vector<Suspect> kinds = suspectKindsOfLayer(screening, engine);
    TRY(measureBlame(screening, engine, samples, chosen, kinds, task));
    const auto worst = std::ranges::max_element(
        kinds, {}, [](const Suspect& kind) { return kind.finding.blame.share; });
    if (worst != kinds.end() && worst->finding.blame.share > explained)
      list.push_back(completed(screening, std::move(*worst)));
  }
  rank(list, harm);
  return Findings{std::move(list), std::ssize(chosen)};
}

}  // namespace

CACHED_FIELDS(Blame, removed, alone, share, low, high)
CACHED_FIELDS(Finding, cause, node, layer, sources, channels, input, involved, givers, weighted,
              samples, text, blame, axis, isMask, harm)
CACHED_FIELDS(Findings, list, sampleCount, omission)

Result<Findings> findCauses(const Conversion& conversion, const Evaluation& evaluation,
                            const Task& task) {
  return cachedOr<Findings>(conversion, conversion.recipe, "findings", task,
                            [&] { return searchCauses(conversion, evaluation, task); });
}

}  // namespace lowerdeck
