#include "core/backend/placement.h"

#include <map>
#include <set>

#include "core/backend/backend.h"
#include "core/base/text.h"

namespace lowerdeck {

std::string Placement::summary() const {
  if (fallbacks.empty()) return fmt::format("{} runs every operator.", accelerator);
  std::map<std::string, int64_t> counts;
  for (const Fallback& fallback : fallbacks) ++counts[fallback.operatorName];
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [name, count] : counts) kinds.push_back(fmt::format("{} {}", count, name));
  return fmt::format("{} runs {} of {}, in {}; left out: {}.", accelerator,
                     operators - std::ssize(fallbacks), countText(operators, "operator"),
                     countText(pieces, "piece"), listText(kinds));
}

// The runtime takes turns: all that the accelerator can run next, then all that it cannot.
std::optional<Placement> placementOf(const Graph& graph, Target target) {
  if (target->accelerator.empty()) return std::nullopt;
  const Backend& backend = target->backend();
  Placement placement{.accelerator = target->accelerator};
  std::unordered_map<ValueId, int64_t> turnOf;  // Even turns are the accelerator's.
  std::optional<int64_t> firstTurn;
  std::set<int64_t> pieces;
  for (const Node* node : graph.executionOrder()) {
    if (!node->op.name().starts_with(backend.prefix())) return std::nullopt;
    const Result<void> taken = backend.checkAccelerated(target, graph, *node);
    const int64_t side = taken ? 0 : 1;
    if (!firstTurn) firstTurn = side;
    int64_t turn = *firstTurn;
    for (const ValueId id : node->reads()) turn = std::max(turn, turnOf[id]);
    turn += (turn + side) % 2;
    for (const ValueId id : node->outputs) turnOf[id] = turn;
    ++placement.operators;
    if (taken) {
      pieces.insert(turn);
    } else {
      placement.fallbacks.push_back({node->id, node->op.typeName(), taken.error().message});
    }
  }
  placement.pieces = std::ssize(pieces);
  return placement;
}

}  // namespace lowerdeck
