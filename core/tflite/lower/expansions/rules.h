#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

// These write an operator out in simpler ONNX operators, which are then lowered like any other.
Outcome writeOutQuantization(const Graph& graph, const Node& node);

inline const Rule kWriteOutQuantization{
    {"write-out-quantization", "Quantization as arithmetic", "Arithmetic for"},
    writeOutQuantization};

}  // namespace lowerdeck
