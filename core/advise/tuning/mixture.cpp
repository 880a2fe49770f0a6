#include "core/advise/tuning/mixture.h"

#include <algorithm>
#include <numeric>

#include "core/project/quantization_stage.h"
#include "core/quant/layers.h"
#include "core/quant/node_cost.h"
#include "core/quant/quantized_form.h"
#include "core/quant/scale_rules.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostWeighingSamples = 16;
// What all activations in int16 count for, beside all multiply-adds.
constexpr double kActivationCost = 0.1;

double shareOf(double part, double whole) { return whole > 0 ? part / whole : 0; }

double elementsOf(const TensorType& type) { return static_cast<double>(type.sizeOrZero()); }

double weightCountOf(const QuantizedLayer& layer) {
  return static_cast<double>(layer.channels > 0 ? elementCount(layer.filterShape) : 0);
}

// The value's producer, and its readers up to the next that compute.
std::set<NodeId> holdersOf(const Graph& graph, ValueId id) {
  std::set<NodeId> nodes;
  if (const Node* producer = graph.producer(id)) nodes.insert(producer->id);
  for (ValueIds open{id}; !open.empty();) {
    const std::span<const NodeId> users = graph.users(open.back());
    open.pop_back();
    for (const NodeId user : users) {
      const ScaleRule rule = scaleRuleAt(graph, graph.node(user));
      if (nodes.insert(user).second && (rule == ScaleRule::Follows || rule == ScaleRule::Joins)) {
        std::ranges::copy(graph.node(user).outputs, std::back_inserter(open));
      }
    }
  }
  return nodes;
}

// The name by which a recipe reaches the node, even if equalizing added it.
std::string addressOf(const Graph& unfixed, const Graph& graph, NodeId id) {
  while (!unfixed.findNode(id) && graph.soleUser(graph.node(id).output())) {
    id = graph.soleUser(graph.node(id).output())->id;
  }
  return graph.node(id).name;
}

// The nodes that are int8, but would have to stay float if they were asked to be int16.
std::set<NodeId> nodesWithoutInt16(const Conversion& int8, Target target) {
  std::set<NodeId> nodes;
  for (const auto& [node, form] : floatNodesOf(int8.floatGraph, int8.schemes)) {
    if (!form || !form->hasIntegerActivations()) continue;
    const LayerScheme wide{.activations = ActivationType::Int16};
    if (!quantizedFormOf(int8.floatGraph, *node, wide, target)) nodes.insert(node->id);
  }
  return nodes;
}

}  // namespace

Mixture mixtureOf(const Graph& quantized) {
  Mixture part;
  Mixture whole;
  for (const QuantizedLayer& layer : quantizedLayers(quantized)) {
    const double weights = weightCountOf(layer);
    whole.int4Weights += weights;
    whole.int16MultiplyAdds += static_cast<double>(layer.multiplyAdds);
    if (layer.filterElement == ElementType::Int4) part.int4Weights += weights;
    if (layer.output.element == ElementType::Int16) {
      part.int16MultiplyAdds += static_cast<double>(layer.multiplyAdds);
    }
  }
  for (const Value* value : quantized.values()) {
    if (value->constant || !value->type.quant) continue;
    const double bytes = elementsOf(value->type) * static_cast<double>(sizeOf(value->type.element));
    whole.int16Bytes += bytes;
    if (value->type.element == ElementType::Int16) part.int16Bytes += bytes;
  }
  double floats = 0;
  for (const auto& [type, share] : multiplyAddShares(quantized))
    floats += type == "fp16" || type == "float" ? share : 0;
  return {shareOf(part.int4Weights, whole.int4Weights),
          shareOf(part.int16MultiplyAdds, whole.int16MultiplyAdds),
          shareOf(part.int16Bytes, whole.int16Bytes), floats};
}

MixturePlanner::MixturePlanner(const Conversion& int8, const TuningGoal& goal)
    : unfixed_(unfixedGraphOf(int8)), graph_(int8.floatGraph), names_(int8.timeline, graph_) {
  Cost total;
  for (const QuantizedLayer& layer : quantizedLayers(int8.timeline.result())) {
    if (!graph_.findNode(layer.node)) continue;
    const Cost& cost = costs_[layer.node] = {
        static_cast<double>(layer.multiplyAdds),
        elementsOf(graph_.type(graph_.node(layer.node).output())), weightCountOf(layer)};
    total.add(cost);
    if (cost.weights > 0) weights_.push_back({{layer.name}, {.int4Layer = layer.node}});
  }
  for (auto& [id, cost] : costs_) {
    cost = {shareOf(cost.multiplyAdds, total.multiplyAdds),
            shareOf(cost.activations, total.activations), shareOf(cost.weights, total.weights)};
  }
  if (goal.maxArena) {
    const ArenaEstimate arena =
        backendOf(graph_).estimateArena(int8.timeline.result(), BoardKernels::Host);
    for (const ArenaMoment& moment : arena.moments) {
      // A value is there in both types while it is converted.
      if (3 * moment.liveBytes + arena.persistentBytes > *goal.maxArena)
        tooLarge_.insert(moment.node);
    }
  }
  // No delegate takes int16, so where floats are fast they are the wider type.
  if (goal.maxArena || prefersIntegers(int8.recipe) || int8.schemes.target->accelerator.empty()) {
    int8Only_ =
        nodesWithoutInt16(int8, goal.maxArena ? microcontrollerTarget() : int8.schemes.target);
  } else {
    wideType_ = ActivationType::Float;
  }
  listActivationOptions(int8);
}

// Values that need the same convolutions in int16 are weighed together, as are all gates.
void MixturePlanner::listActivationOptions(const Conversion& int8) {
  std::map<std::set<NodeId>, Option> options;
  std::set<NodeId> integers;
  for (const auto& [node, form] : floatNodesOf(graph_, int8.schemes)) {
    if (form && form->hasIntegerActivations()) integers.insert(node->id);
  }
  const auto isLogistic = [&](NodeId id) { return graph_.node(id).is(OpKind::Sigmoid); };
  for (const auto& [id, coding] : int8CodingsOf(int8)) {
    const Node* producer = graph_.producer(id);
    if (producer && scaleRuleAt(graph_, *producer) == ScaleRule::Follows) continue;
    const std::set<NodeId> holders = holdersOf(graph_, id);
    const auto staysInt8 = [&](NodeId node) {
      return tooLarge_.contains(node) || int8Only_.contains(node);
    };
    if (std::ranges::any_of(holders, staysInt8)) continue;
    std::set<NodeId> key = holders;
    std::erase_if(key, [&](NodeId node) { return costOf({node}).multiplyAdds == 0; });
    const bool isGate = holders.size() == 2 && std::ranges::any_of(holders, isLogistic);
    Option& option = options[key.empty() && !isGate ? holders : key];
    option.perturbation.int8Values.emplace(id, coding);
    for (const NodeId node : holders) {
      if (integers.contains(node)) option.layers.insert(addressOf(unfixed_, graph_, node));
    }
  }
  for (auto& [key, option] : options) activations_.push_back(std::move(option));
}

Result<MixturePlanner> MixturePlanner::create(const Conversion& int8, const TuningGoal& goal,
                                              const SampleSet& samples, const Task& task) {
  MixturePlanner planner(int8, goal);
  const SensitivityAnalysis model = TRY(SensitivityAnalysis::create(int8, task));
  for (std::vector<Option>* options : {&planner.activations_, &planner.weights_}) {
    std::vector<Perturbation> perturbations(options->size());
    std::ranges::transform(*options, perturbations.begin(), &Option::perturbation);
    const auto noises = TRY(model.measure(perturbations, samples, kMostWeighingSamples, task));
    for (size_t i = 0; i < noises.size(); ++i) {
      (*options)[i].noise = std::reduce(noises[i].begin(), noises[i].end());
    }
  }
  return planner;
}

std::set<NodeId> MixturePlanner::nodesOf(const std::set<std::string>& layers) const {
  std::set<NodeId> nodes;
  for (const std::string& name : layers) {
    for (const NodeId id : names_.nodesOf(name)) nodes.insert(id);
  }
  return nodes;
}

MixturePlanner::Cost MixturePlanner::costOf(const std::set<NodeId>& nodes,
                                            const std::set<NodeId>& paid) const {
  Cost sum;
  for (const NodeId id : nodes) {
    if (!paid.contains(id) && costs_.contains(id)) sum.add(costs_.at(id));
  }
  return sum;
}

// After `first`, greedily by the noise that an option saves over what it adds to the cost.
MixturePlanner::Selection MixturePlanner::selectWide(double share, const Option* first) const {
  constexpr double kLeastCost = 1e-6;
  constexpr double kNegligible = 1e-3;  // Of the noise that is left.
  std::vector<std::pair<const Option*, std::set<NodeId>>> open;
  Selection selection;
  for (const Option& option : activations_) {
    open.emplace_back(&option, nodesOf(option.layers));
    selection.noiseLeft += option.noise;
  }
  std::set<NodeId> paid;
  while (!open.empty()) {
    const auto best = std::ranges::max_element(open, {}, [&](const auto& entry) {
      const Cost cost = costOf(entry.second, paid);
      return std::pair(entry.first == first,
                       entry.first->noise /
                           (cost.multiplyAdds + kActivationCost * cost.activations + kLeastCost));
    });
    const double price = costOf(best->second, paid).multiplyAdds;
    if (price <= share && best->first->noise > kNegligible * selection.noiseLeft) {
      share -= price;
      selection.noiseLeft -= best->first->noise;
      paid.insert(best->second.begin(), best->second.end());
      selection.layers.insert(best->first->layers.begin(), best->first->layers.end());
    }
    open.erase(best);
  }
  return selection;
}

// Cheap options can use up the share before a dear one that matters most has its turn, so each of
// the noisiest gets to go first once.
std::set<std::string> MixturePlanner::wideLayers(double share) const {
  constexpr size_t kMostFirsts = 6;
  std::vector<const Option*> firsts;
  firsts.reserve(activations_.size());
  for (const Option& option : activations_) firsts.push_back(&option);
  std::ranges::stable_sort(firsts, {}, [](const Option* option) { return -option->noise; });
  firsts.resize(std::min(firsts.size(), kMostFirsts));
  Selection best = selectWide(share, nullptr);
  for (const Option* first : firsts) {
    Selection other = selectWide(share, first);
    if (other.noiseLeft < best.noiseLeft) best = std::move(other);
  }
  return best.layers;
}

std::set<std::string> MixturePlanner::int8WeightLayers(double share) const {
  const auto sizeOf = [&](const Option& option) { return costOf(nodesOf(option.layers)).weights; };
  std::vector<Option> options = weights_;
  std::ranges::stable_sort(options, {},
                           [&](const Option& one) { return -one.noise / sizeOf(one); });
  std::set<std::string> layers;
  for (const Option& option : options) {
    if (sizeOf(option) > share) continue;
    share -= sizeOf(option);
    layers.insert(option.layers.begin(), option.layers.end());
  }
  return layers;
}

Recipe MixturePlanner::recipeAt(Recipe recipe, double position) const {
  recipe.quantize = position < 0 ? Precision::Int4 : Precision::Int8;
  const bool isAllInt16 = position == 1 && wideType_ == ActivationType::Int16;
  if (isAllInt16) recipe.quantize = Precision::Int16;
  for (const NodeId id : position > 0 ? int8Only_ : std::set<NodeId>()) {
    LayerOverride& layer = recipe.quantization.layers[addressOf(unfixed_, graph_, id)];
    if (!layer.weights && !layer.activations) layer.activations = ActivationType::Int8;
  }
  if (position == 0 || isAllInt16) return recipe;
  for (const std::string& name :
       position < 0 ? int8WeightLayers(1 + position) : wideLayers(position)) {
    LayerOverride& layer = recipe.quantization.layers[name];
    if (layer.weights || layer.activations) continue;
    if (position < 0) layer.weights = WeightType::Int8;
    if (position > 0) layer.activations = wideType_;
    // With int8 weights, a float layer would still round its input as it runs.
    if (layer.activations == ActivationType::Float && costOf(nodesOf({name})).weights > 0)
      layer.weights = WeightType::Fp16;
  }
  return recipe;
}

}  // namespace lowerdeck
