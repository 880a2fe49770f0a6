#include "core/project/repair/repair.h"

#include <algorithm>
#include <cmath>

#include "core/measure/scorer.h"
#include "core/project/footprint.h"
#include "core/project/quantization_stage.h"
#include "core/project/repair/floor.h"
#include "core/quant/layers.h"
#include "core/quant/node_cost.h"
#include "core/quant/quantized_form.h"
#include "core/rules/fixes/widen.h"
#include "core/rules/quantize/overrides.h"
#include "core/rules/quantize/quantize.h"

namespace lowerdeck {
namespace {

// An output this close to float needs nothing.
constexpr double kExcellentDb = 40;
// One this close is not worth a slower model, unless its structure shows a fault.
constexpr double kGoodDb = 24;
// One that stays below the first figure gets wider layers until it reaches the second.
constexpr double kLostDb = 8;
constexpr double kRegainedDb = 20;
// What each kind of change must win. Any change rounds anew, which moves figures by some tenths.
constexpr double kWorthAFixDb = 0.3;
constexpr double kWorthWideningDb = 1;
constexpr double kWorthWideningLayersDb = 1.5;
constexpr double kWorthFloatDb = 6;  // Where integers are preferred.

// A tensor whose usual values are this few steps is a fault of its own, if curing it wins so much.
constexpr double kStarkSteps = 4;
constexpr double kWorthStarkValuesDb = 9;

// The share of the multiply-adds that is widened first.
constexpr double kCheapShare = 0.1;

// Fitting takes time in proportion to both.
constexpr double kFittingWork = 4e10;
constexpr int64_t kMostRoundedWeights = 8'000'000;

struct Trial {
  Repairs repairs;
  Conversion conversion;
  Fidelity fidelity;

  double worstDb() const { return fidelity.worst().sqnrDb; }
  // Many empty boxes, say, can give a high SQNR and hide the few that count.
  // A low SQNR is no reason for float layers if the task shows no harm.
  bool doesItsTask() const {
    return fidelity.task.main() && fidelity.harm() == Harm::None && worstDb() >= kUsualFloorDb + 1;
  }
  bool isExcellent() const { return worstDb() >= kExcellentDb && fidelity.harm() == Harm::None; }
};

// Which coarse values may be widened, and what that must win.
struct Search {
  double mostSteps = 256;     // That a usual value is worth.
  double mostShare = 1;       // Of the multiply-adds, for all together.
  bool floatWeights = false;  // A layer with int8 weights still rounds its input as it runs.
  double worthDb = kWorthWideningLayersDb;
  double aimDb = kRegainedDb;
};

// Of `ranked`, in order, those that fit into a share of the graph's multiply-adds.
std::vector<Widening> affordable(std::vector<Widening> ranked, const Graph& graph, double share) {
  std::map<NodeId, int64_t> unpaid;
  double budget = 0;
  for (const Node* node : graph.nodes()) {
    unpaid[node->id] = costOf(graph, *node, graph.describe(*node)).multiplyAdds;
    budget += share * static_cast<double>(unpaid[node->id]);
  }
  std::vector<Widening> chosen;
  for (Widening& widening : ranked) {
    double cost = 0;
    for (const NodeId id : widening.nodes) cost += static_cast<double>(unpaid[id]);
    if (cost > budget) continue;
    budget -= cost;
    for (const NodeId id : widening.nodes) unpaid[id] = 0;
    chosen.push_back(std::move(widening));
  }
  return chosen;
}

// The most that any output or part gains, of those that were below `enoughDb`.
double largestGainOf(const Trial& before, const Trial& after, double enoughDb) {
  double gain = 0;
  for (size_t i = 0; i < before.fidelity.outputs.size(); ++i) {
    const double old = before.fidelity.outputs[i].sqnrDb;
    if (old < enoughDb) gain = std::max(gain, after.fidelity.outputs[i].sqnrDb - old);
  }
  return gain;
}

bool mendsTask(const Trial& before, const Trial& after) {
  return after.fidelity.harm() < before.fidelity.harm() &&
         compareAtTask(before.fidelity.task, after.fidelity.task) > 0;
}

// An operator that the target cannot run in int8 may have a kernel for int16.
Repairs int16InPlaceOfFloat(const Conversion& plain) {
  const SchemeRequest& request = plain.schemes;
  const LayerScheme wide = request.schemeWith({.activations = ActivationType::Int16});
  Repairs repairs;
  for (const auto& [node, form] : floatNodesOf(plain.floatGraph, request)) {
    if (form || !quantizedFormOf(plain.floatGraph, *node, wide, request.target)) continue;
    repairs.widenings.push_back(
        {.site = node->id,
         .nodes = {node->id},
         .cause = fmt::format("The target cannot run '{}' in int8.", node->name),
         .to = ActivationType::Int16});
  }
  return repairs;
}

class Repairer {
 public:
  Repairer(Conversion lowered, SampleSet samples, const Task& task)
      : lowered_(std::move(lowered)), samples_(std::move(samples)), task_(task) {}

  Result<Conversion> run() {
    Conversion plain = TRY(convert({}));
    const Repairs needed = plain.recipe.allowsFloats() ? Repairs() : int16InPlaceOfFloat(plain);
    if (!needed.widenings.empty()) plain = TRY(convert(needed));
    if (!plain.blockers.empty()) return plain;
    const Graph graph = unfixedGraphOf(plain);
    const Ints scored = quickSamplesOf(samples_, graph);
    chooseFittingSamples(scored, workOf(graph));
    scorer_ = TRY(Scorer::create(graph, samples_.subset(scored), task_));
    best_ = TRY(scoreOf(needed, std::move(plain)));
    if (needsCalibration(lowered_.floatGraph, lowered_.schemes)) {
      TRY(repairActivations());
    } else if (!best_->isExcellent()) {
      TRY(tryFixes({{canRound() ? FixKind::RoundWeights : FixKind::CorrectBias}}));
    }
    best_->conversion.fidelity = best_->fidelity;
    return std::move(best_->conversion);
  }

 private:
  Result<void> repairActivations() {
    if (!best_->conversion.calibration) return {};
    if (!best_->isExcellent()) TRY(widenByStructure());
    if (!best_->isExcellent()) TRY(fix());
    if (best_->worstDb() < kGoodDb)
      TRY(widenCoarseValues(
          {.mostSteps = kStarkSteps, .worthDb = kWorthStarkValuesDb, .aimDb = kExcellentDb}));
    for (const Search& search :
         {Search{.mostShare = kCheapShare}, Search{}, Search{.floatWeights = true}}) {
      if (best_->worstDb() < kLostDb && !best_->doesItsTask()) TRY(widenCoarseValues(search));
    }
    return {};
  }

  // Weights are fitted on other samples than those that score them, if there are enough.
  void chooseFittingSamples(const Ints& scored, double work) {
    constexpr double kFewest = 4;
    constexpr double kMost = 48;
    const auto wanted = static_cast<int64_t>(std::clamp(kFittingWork / work, kFewest, kMost));
    Ints others;
    for (int64_t index = 0; index < samples_.size(); ++index) {
      if (!std::ranges::binary_search(scored, index)) others.push_back(index);
    }
    const bool holdsOut = 2 * std::ssize(others) >= wanted && others.size() >= scored.size();
    fitting_ = (holdsOut ? samples_.subset(others) : samples_).spread(wanted);
  }

  Result<Conversion> convert(const Repairs& repairs) {
    const SampleSet* fitting = fitting_ && fitsUnasked(repairs) ? &*fitting_ : nullptr;
    Conversion conversion = TRY(quantizeWith(lowered_, repairs, {&samples_, fitting}, task_));
    // An equalized one holds the plain one too.
    if (!lowered_.calibration || conversion.calibration->unequalized) {
      lowered_.calibration = conversion.calibration;
    }
    return conversion;
  }

  static bool fitsUnasked(const Repairs& repairs) {
    return std::ranges::any_of(repairs.fixes,
                               [](const Fix& fix) { return fix.kind >= FixKind::RoundWeights; });
  }

  Result<Trial> scoreOf(Repairs repairs, Conversion conversion) const {
    Fidelity fidelity =
        TRY(scorer_->score(conversion.timeline.result(), lowered_.recipe.rounding, task_));
    return Trial{std::move(repairs), std::move(conversion), std::move(fidelity)};
  }

  // Nothing if the target cannot run the result.
  Result<std::optional<Trial>> attempt(Repairs repairs) {
    Conversion conversion = TRY(convert(repairs));
    if (!conversion.blockers.empty()) return std::optional<Trial>();
    return std::optional(TRY(scoreOf(std::move(repairs), std::move(conversion))));
  }

  // Other types are equalized by other factors, so all samples would run again. A calibration on
  // the scored ones alone flatters the result, and soon shows where there is no hope.
  Result<bool> mayReach(const Repairs& repairs, double leastDb) const {
    constexpr double kDoubtDb = 3;
    const SampleSet& scored = scorer_->samples();
    if (!best_->conversion.calibration->unequalized || 2 * scored.size() > samples_.size() ||
        leastDb - kDoubtDb <= best_->worstDb())
      return true;
    Conversion draft = TRY(quantizeWith(lowered_, repairs, {&scored}, task_));
    return !draft.blockers.empty() ||
           TRY(scoreOf(repairs, std::move(draft))).worstDb() >= leastDb - kDoubtDb;
  }

  // Narrowest first.
  std::vector<ActivationType> widerTypes() const {
    const Recipe& recipe = lowered_.recipe;
    std::vector<ActivationType> types;
    if (prefersIntegers(recipe) && recipe.quantize != Precision::Int16)
      types.push_back(ActivationType::Int16);
    if (recipe.allowsFloats()) types.push_back(ActivationType::Float);
    return types;
  }

  bool isSwitchedOff(const Widening& widening, const Graph& graph) const {
    return repairSkipsOf(lowered_.recipe)
        .covers({std::string(ruleOf(widening.kind).name), graph.node(widening.site).name});
  }

  // Faults hide each other, so it starts with all cures, and drops each kind that wins too little.
  Result<void> widenByStructure() {
    const auto [graph, calibration] = unequalizedOf(best_->conversion);
    Repairs all{findWidenings(graph, best_->conversion.schemes, calibration)};
    std::ranges::copy(findStatePaths(graph, best_->conversion.schemes, calibration,
                                     samples_.source().streaming.states),
                      std::back_inserter(all.widenings));
    const std::vector<ActivationType> types = widerTypes();
    if (all.widenings.empty() || types.empty()) return {};
    std::set<WideningKind> kinds;
    for (Widening& widening : all.widenings) {
      widening.to = types.back();
      if (isSwitchedOff(widening, graph)) {
        switchedOff_.insert(widening.nodes.begin(), widening.nodes.end());
      } else {
        kinds.insert(widening.kind);
      }
    }
    std::ranges::copy(best_->repairs.widenings, std::back_inserter(all.widenings));
    std::optional<Trial> current = TRY(attempt(all));
    if (!current) return {};
    const Trial unwidened = *std::exchange(best_, std::move(current));
    // The noise that the fixes remove would hide what a cure wins.
    if (best_->worstDb() < kLostDb) TRY(tryFixes(rangeFixes()));
    current = best_;
    for (const WideningKind kind : kinds) {
      Repairs fewer = current->repairs;
      const auto isOfKind = [&](const Widening& one) {
        return one.kind == kind && !isSwitchedOff(one, graph);
      };
      std::erase_if(fewer.widenings, isOfKind);
      std::optional<Trial> without = fewer.widenings.empty() && fewer.fixes.empty()
                                         ? unwidened
                                         : TRY(attempt(std::move(fewer)));
      const bool isRoutine = kind == WideningKind::AttentionScores ||
                             kind == WideningKind::ResidualWriter ||
                             kind == WideningKind::Normalization;
      const double worthDb =
          kind < WideningKind::Normalization ? kWorthWideningLayersDb : kWorthWideningDb;
      if (without && !mendsTask(*without, *current) &&
          largestGainOf(*without, *current, isRoutine ? kGoodDb : kExcellentDb) < worthDb) {
        current = std::move(without);
        continue;
      }
      if (types.size() == 1) continue;
      Repairs narrower = current->repairs;
      for (Widening& widening : narrower.widenings) {
        if (isOfKind(widening)) widening.to = types.front();
      }
      std::optional<Trial> integers = TRY(attempt(std::move(narrower)));
      if (integers && !mendsTask(*integers, *current) &&
          largestGainOf(*integers, *current, kGoodDb) < kWorthFloatDb)
        current = std::move(integers);
    }
    best_ = std::move(current);
    return {};
  }

  // Whether it was kept.
  Result<bool> tryFixes(std::vector<Fix> fixes) {
    Repairs repairs = best_->repairs;
    for (const Fix& fix : fixes) {
      if (std::ranges::count(lowered_.recipe.fixes, fix) + std::ranges::count(repairs.fixes, fix) ==
          0)
        repairs.fixes.push_back(fix);
    }
    if (repairs.fixes.size() == best_->repairs.fixes.size()) return true;
    std::optional<Trial> next = TRY(attempt(std::move(repairs)));
    if (!next) return false;
    const Gain gain = gainBetween(best_->fidelity, next->fidelity, next->fidelity.sampleCount);
    // Few samples show little, and the fixes seldom do harm: so doubt counts for them.
    if (gain.meanDb <= 0 || gain.meanDb + gain.standardErrorDb < kWorthAFixDb) return false;
    const double price =
        decibelsForTime(relativeTimeOf(best_->conversion), relativeTimeOf(next->conversion));
    const auto equalizing = std::ranges::find(fixes, FixKind::Equalize, &Fix::kind);
    if (equalizing != fixes.end() && equalizing->mul && !mendsTask(*best_, *next) &&
        gain.meanDb + gain.standardErrorDb < kWorthAFixDb + price) {
      equalizing->mul = false;
      return tryFixes(std::move(fixes));
    }
    best_ = std::move(next);
    return true;
  }

  std::vector<Fix> rangeFixes() const {
    return {{.kind = FixKind::Equalize, .mul = lowered_.recipe.passes.target->hasCheapMuls},
            {FixKind::NarrowRange},
            {FixKind::WidenRange}};
  }

  // What all fixes win together stands out from chance better than what each does.
  Result<void> fix() {
    const std::vector<Fix> ranges = rangeFixes();
    if (canRound() && TRY(tryFixes({ranges[0], ranges[1], ranges[2], {FixKind::RoundWeights}})))
      return {};
    // A few samples of a transformer hide how much its outliers cost on others.
    if (!TRY(tryFixes(ranges)) && !canRound()) TRY(tryFixes({ranges[0]}));
    if (canRound() || best_->worstDb() < 2 * kLostDb) TRY(tryFixes({{FixKind::CorrectBias}}));
    return {};
  }

  bool canRound() const {
    int64_t weights = 0;
    for (const QuantizedLayer& layer : quantizedLayers(best_->conversion.timeline.result())) {
      if (layer.channels > 0) weights += elementCount(layer.filterShape);
    }
    return weights <= kMostRoundedWeights;
  }

  // Widens the values in the order of their need, and searches for the fewest that will do.
  Result<void> widenCoarseValues(const Search& search) {
    if (search.floatWeights && !lowered_.recipe.allowsFloats()) return {};
    const Trial fitted = *best_;
    Repairs base = fitted.repairs;
    std::erase_if(base.fixes, [](const Fix& fix) { return fix.kind >= FixKind::RoundWeights; });
    const Graph unequalized = unequalizedOf(fitted.conversion).first;
    std::vector<Widening> ranked = rankCoarseValues(
        fitted.conversion.floatGraph, fitted.conversion.schemes, *fitted.conversion.calibration);
    for (Widening& widening : ranked) {
      std::erase_if(widening.nodes, [&](NodeId id) {
        return !unequalized.findNode(id) || switchedOff_.contains(id);
      });
    }
    std::erase_if(ranked, [&](const Widening& one) {
      return one.usualSteps > search.mostSteps || one.nodes.empty() ||
             !unequalized.findNode(one.site);
    });
    ranked = affordable(std::move(ranked), unequalized, search.mostShare);
    if (ranked.empty()) return {};
    for (Widening& widening : base.widenings) widening.floatWeights |= search.floatWeights;
    for (const ActivationType type :
         search.floatWeights ? std::vector{ActivationType::Float} : widerTypes()) {
      for (Widening& widening : ranked) {
        widening.to = type;
        widening.floatWeights = search.floatWeights;
      }
      std::optional<Trial> fewest =
          TRY(fewestOf(ranked, base, best_->worstDb() + search.worthDb, search.aimDb));
      if (!fewest) continue;
      best_ = std::move(fewest);
      TRY(tryFixes({{canRound() ? FixKind::RoundWeights : FixKind::CorrectBias}}));
      if (best_->worstDb() >= kRegainedDb) break;
    }
    return {};
  }

  // Nothing unless all together reach `leastDb`.
  Result<std::optional<Trial>> fewestOf(std::span<const Widening> ranked, const Repairs& base,
                                        double leastDb, double aimDb) {
    const auto withFirst = [&](size_t count) {
      Repairs repairs = base;
      std::ranges::copy(ranked.first(count), std::back_inserter(repairs.widenings));
      return repairs;
    };
    if (!TRY(mayReach(withFirst(ranked.size()), leastDb))) return std::optional<Trial>();
    std::optional<Trial> enough = TRY(attempt(withFirst(ranked.size())));
    if (!enough || enough->worstDb() < leastDb) return std::optional<Trial>();
    aimDb = std::max(leastDb, std::min(aimDb, enough->worstDb() - kWorthWideningLayersDb));
    // The count is sought by its logarithm, since a few values are usually to blame.
    for (size_t low = 0, high = ranked.size(); high > std::max(low + 1, low + low / 4);) {
      const auto middle =
          std::clamp(static_cast<size_t>(std::sqrt((low + 1) * high)), low + 1, high - 1);
      std::optional<Trial> next = TRY(attempt(withFirst(middle)));
      const bool reaches =
          next && (next->worstDb() >= aimDb ||
                   (next->doesItsTask() && next->worstDb() >= std::max(leastDb, kLostDb)));
      (reaches ? high : low) = middle;
      if (reaches) enough = std::move(next);
    }
    return enough;
  }

  Conversion lowered_;  // With the latest calibration.
  SampleSet samples_;
  const Task& task_;
  std::optional<SampleSet> fitting_;
  std::optional<Scorer> scorer_;
  std::optional<Trial> best_;
  std::set<NodeId> switchedOff_;  // The user does not want them widened.
};

}  // namespace

Result<Conversion> quantizeAndRepair(const Conversion& lowered, const SampleSet* samples,
                                     const Task& task) {
  if (!lowered.recipe.packsWeights() && !needsCalibration(lowered.floatGraph, lowered.schemes))
    return quantizeWith(lowered, {}, {samples}, task);
  return Repairer(lowered, TRY(givenOrOpened(lowered, samples, task)), task).run();
}

Recipe withRepairsWrittenOut(const Conversion& conversion) {
  Recipe recipe = conversion.recipe;
  recipe.repair = Repair::None;
  std::ranges::copy(conversion.repairs.fixes, std::back_inserter(recipe.fixes));
  for (const Widening& widening : conversion.repairs.widenings) {
    for (const NodeId id :
         widening.kind == WideningKind::Mask ? std::set<NodeId>() : widening.nodes) {
      const LayerOverride& types = conversion.schemes.overrideOf(id);
      if (!types.activations) continue;
      LayerOverride& layer = recipe.quantization.layers[conversion.floatGraph.node(id).name];
      layer.weights = types.weights;
      layer.activations = types.activations;
    }
  }
  // A name also addresses the other nodes that came from its source node. They keep their types.
  const SchemeRequest written = schemeRequestFor(conversion.timeline, recipe.quantize,
                                                 recipe.passes.target, recipe.quantization);
  const LayerScheme usual = written.schemeWith({});
  for (const auto& [node, form] : floatNodesOf(conversion.floatGraph, conversion.schemes)) {
    if (!form || !written.overrideOf(node->id).activations ||
        conversion.schemes.overrideOf(node->id).activations ||
        conversion.floatGraph.describe(*node).category == OpCategory::Movement)
      continue;
    recipe.quantization.layers[node->name].weights = usual.weights;
    recipe.quantization.layers[node->name].activations = usual.activations;
  }
  return recipe;
}

}  // namespace lowerdeck
