#pragma once

#include "core/graph/graph.h"
#include "core/graph/outcome.h"

// Rules that remove a QUANTIZE or a DEQUANTIZE.
namespace lowerdeck {

Outcome skipFloatDetour(const Graph& graph, const Node& quantize);
Outcome takeCodesAtInput(const Graph& graph, size_t input);
Outcome giveCodesAtOutput(const Graph& graph, size_t output);
Outcome giveCodesOfInput(const Graph& graph, size_t output, const std::string& input);

Outcome takeUnsigned(const Graph& graph, size_t input);
Outcome giveUnsigned(const Graph& graph, size_t output);

}  // namespace lowerdeck
