#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

// Models that are already quantized. First every form becomes float operators between
// QuantizeLinear and DequantizeLinear:
Outcome expandQLinear(const Graph& graph, const Node& node);
Outcome moveRealValues(const Graph& graph, const Node& node);
// Then the scales move from those nodes into the types of values:
Outcome keepScalesOfConstant(const Graph& graph, const Node& node);
Outcome keepScalesOfActivation(const Graph& graph, const Node& node);
// And each operator either works on the codes, or gets float constants:
Outcome workOnCodes(const Graph& graph, const Node& node);
Outcome mergeRequantize(const Graph& graph, const Node& node);
Outcome dequantizeConstants(const Graph& graph, const Node& node);

// Whether the node only selects or rearranges the elements of its data.
bool onlyMovesElements(const Node& node);

}  // namespace lowerdeck
