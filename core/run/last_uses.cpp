#include "core/run/last_uses.h"

#include <unordered_set>

namespace lowerdeck {

std::vector<ValueIds> lastUsesIn(const Graph& graph, std::span<const Node* const> order,
                                 const ValueIds& kept) {
  std::unordered_set<ValueId> needed(kept.begin(), kept.end());
  needed.insert(ValueId::None);
  for (const Port& port : graph.outputs()) needed.insert(port.value);
  std::vector<ValueIds> lastUses(order.size());
  for (size_t i = order.size(); i-- > 0;) {
    for (const ValueIds& ids : {order[i]->reads(), order[i]->outputs}) {
      for (const ValueId id : ids) {
        if (needed.insert(id).second && !graph.constant(id)) lastUses[i].push_back(id);
      }
    }
  }
  return lastUses;
}

}  // namespace lowerdeck
