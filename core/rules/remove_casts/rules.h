#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

Outcome removeNeedlessCast(const Graph& graph, const Node& node);
Outcome resolveCastLike(const Graph& graph, const Node& node);
Outcome removeCastsInBodies(const Graph& graph, const Node& node);
Outcome computeInFloat32(const Graph& graph, const Node& node);

}  // namespace lowerdeck
