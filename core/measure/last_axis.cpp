#include "core/measure/last_axis.h"

#include <set>

namespace lowerdeck {
namespace {

// Whether an input's last axis is the output's too.
bool sharesLastAxis(const Graph& graph, const Node& node, ValueId input) {
  const Shape& from = graph.shape(input);
  const Shape& to = graph.shape(node.output());
  if (from.empty() || to.empty() || node.traits().filters || node.is(OpKind::Transpose))
    return false;
  if (node.is(OpKind::MatMul)) return input == node.input(1) && from.back() == to.back();
  return from.back() == to.back() || node.isOneOf({OpKind::Concat, OpKind::Split});
}

}  // namespace

std::string_view lastAxisNameOf(const Graph& graph, ValueId value) {
  std::set<ValueId> seen{value};
  const Shape& shape = graph.shape(value);
  for (ValueIds open{value}; !open.empty();) {
    const ValueId id = open.back();
    open.pop_back();
    const auto reach = [&](ValueId next) {
      if (!graph.constant(next) && seen.insert(next).second) open.push_back(next);
    };
    if (const Node* producer = graph.producer(id)) {
      if (producer->traits().filters) return "channel";
      for (const ValueId input : producer->reads()) {
        if (sharesLastAxis(graph, *producer, input)) reach(input);
      }
    }
    for (const NodeId user : graph.users(id)) {
      const Node& reader = graph.node(user);
      const bool keepsLength = !shape.empty() && graph.shape(id).back() == shape.back();
      if (reader.traits().filters && keepsLength) return "channel";
      if (sharesLastAxis(graph, reader, id)) reach(reader.output());
    }
  }
  return shape.size() == 4 && shape[3] <= 4 ? "channel" : "position";
}

}  // namespace lowerdeck
