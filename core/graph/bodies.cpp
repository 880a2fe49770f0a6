#include "core/graph/bodies.h"

namespace lowerdeck {

Graph openBody(const Graph& graph, const Node& node, size_t body) {
  return node.bodies.at(body).graph->apply(Patch{.ids = graph.ids()});
}

Patch withinBody(const Graph& graph, const Node& node, size_t body, Patch inner) {
  Node changed = node;
  changed.bodies.at(body).graph =
      std::make_shared<const Graph>(node.bodies[body].graph->apply(inner));
  Patch outer{.claim = inner.claim,
              .reason = fmt::format("In '{}': {}", node.name, inner.reason),
              .subject = inner.subject,
              .focus = node.id,
              .removed = {graph.shareNode(node.id)},
              .added = {std::make_shared<const Node>(std::move(changed))},
              .ids = inner.ids,
              .body = body};
  outer.inner = std::make_shared<const Patch>(std::move(inner));
  return outer;
}

}  // namespace lowerdeck
