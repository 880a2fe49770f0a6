#include "core/tflite/boards/operator_order.h"

#include <algorithm>
#include <random>
#include <set>
#include <unordered_set>

#include "core/base/text.h"
#include "core/tflite/boards/arena_estimate.h"

namespace lowerdeck {
namespace {

// A beam search over the sets of operators that have run, for the order with the lowest peak.
class OrderSearch {
 public:
  explicit OrderSearch(const Graph& graph) : nodes_(graph.executionOrder()), steps_(nodes_.size()) {
    std::unordered_map<NodeId, size_t> indices;
    for (const Node* node : nodes_) indices.emplace(node->id, indices.size());
    for (const Value* value : graph.values()) {
      if (value->constant) continue;
      Activation activation{arenaBytesOf(value->type), graph.isOutput(value->id)};
      for (const NodeId user : graph.users(value->id)) activation.readers.insert(indices.at(user));
      const Node* producer = graph.producer(value->id);
      for (const size_t reader : activation.readers) {
        steps_[reader].tensors.push_back(activations_.size());
        if (producer) steps_[reader].after.push_back(indices.at(producer->id));
      }
      if (producer) {
        steps_[indices.at(producer->id)].tensors.push_back(activations_.size());
        steps_[indices.at(producer->id)].written += activation.bytes;
      } else {
        inputBytes_ += activation.bytes;
      }
      activations_.push_back(std::move(activation));
    }
    std::mt19937_64 random(1);
    for (Step& step : steps_) {
      step.key = random();
      int64_t own = 0;
      for (const size_t tensor : step.tensors) own += activations_[tensor].bytes;
      leastPeak_ = std::max(leastPeak_, own);
    }
  }

  std::vector<const Node*> bestOrder() const {
    constexpr size_t kMostMoves = 2'000'000;
    const size_t width =
        std::clamp<size_t>(kMostMoves / (1 + steps_.size() * steps_.size()), 1, 32);
    std::vector<State> beam{{{leastPeak_, inputBytes_}, std::vector<bool>(steps_.size())}};
    for (size_t count = 0; count < steps_.size(); ++count) {
      std::vector<std::tuple<Cost, size_t, size_t>> moves;  // By a step, from a state.
      for (size_t from = 0; from < beam.size(); ++from) {
        for (size_t step = 0; step < steps_.size(); ++step) {
          if (isReady(beam[from], step)) moves.emplace_back(costOf(beam[from], step), step, from);
        }
      }
      std::ranges::sort(moves);
      std::vector<State> next;
      std::unordered_set<uint64_t> seen;
      for (const auto& [cost, step, from] : moves) {
        if (next.size() == width) break;
        if (!seen.insert(beam[from].key ^ steps_[step].key).second) continue;
        State& state = next.emplace_back(beam[from]);
        state.cost = cost;
        state.hasRun[step] = true;
        state.key ^= steps_[step].key;
        state.order.push_back(nodes_[step]);
      }
      beam = std::move(next);
    }
    return beam.at(0).order;
  }

  // No order has a lower peak.
  int64_t leastPeak() const { return leastPeak_; }

 private:
  struct Activation {
    int64_t bytes = 0;
    bool isOutput = false;
    std::set<size_t, std::greater<>> readers;  // The last is the least likely to have run.
  };
  struct Step {
    std::vector<size_t> after;
    std::vector<size_t> tensors;  // That it reads or writes.
    int64_t written = 0;
    uint64_t key = 0;
  };
  using Cost = std::pair<int64_t, int64_t>;  // The peak so far, and what is alive.
  struct State {
    Cost cost;
    std::vector<bool> hasRun;
    uint64_t key = 0;
    std::vector<const Node*> order;
  };

  bool isReady(const State& state, size_t step) const {
    return !state.hasRun[step] && std::ranges::all_of(steps_[step].after, [&](size_t other) {
      return state.hasRun[other];
    });
  }

  Cost costOf(const State& state, size_t step) const {
    const int64_t during = state.cost.second + steps_[step].written;
    int64_t after = during;
    for (const size_t tensor : steps_[step].tensors) {
      const Activation& activation = activations_[tensor];
      const auto isDone = [&](size_t reader) { return reader == step || state.hasRun[reader]; };
      if (!activation.isOutput && std::ranges::all_of(activation.readers, isDone))
        after -= activation.bytes;
    }
    return {std::max(state.cost.first, during), after};
  }

  std::vector<const Node*> nodes_;
  std::vector<Step> steps_;
  std::vector<Activation> activations_;
  int64_t inputBytes_ = 0;
  int64_t leastPeak_ = 0;
};

}  // namespace

Outcome orderForArena(const Graph& graph) {
  constexpr int64_t kMostOperators = 1000;  // The search takes time with their square.
  const auto mayHaveEffects = [](const Node* node) { return node->traits().opaque.has_value(); };
  if (graph.nodeCount() > kMostOperators || std::ranges::any_of(graph.nodes(), mayHaveEffects))
    return noMatch();
  const OrderSearch search(graph);
  const ArenaEstimate before = estimateArena(graph);
  if (before.plannedBytes <= search.leastPeak()) return noMatch();

  Patch patch{.subject = "the operators", .ids = graph.ids()};
  for (const Node* node : search.bestOrder()) {
    Node moved = *node;
    moved.position = static_cast<int32_t>(patch.rewired.size());
    patch.rewired.push_back(std::make_shared<const Node>(std::move(moved)));
  }
  const ArenaEstimate after = estimateArena(graph.apply(patch));
  if (after.plannedBytes > before.plannedBytes - before.plannedBytes / 100 - 1) return noMatch();
  patch.reason = fmt::format("In another order, the operators need an arena of {} instead of {}.",
                             bytesText(after.totalBytes()), bytesText(before.totalBytes()));
  Outcome outcome;
  outcome.patch = std::move(patch);
  return outcome;
}

}  // namespace lowerdeck
