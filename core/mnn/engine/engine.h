#pragma once

#include "core/backend/backend.h"

namespace lowerdeck::mnn {

// Runs a file's operators or lowered ones with the runtime's arithmetic.
Engine::Loaded loadProgram(const Graph& graph, const ValueIds& values);

// For a lowered layer on codes. `base` finds its taps.
Result<ArithmeticTrace> traceArithmetic(const Backend& base, const Graph& graph, const Node& node,
                                        std::span<const Tensor> inputs, int64_t outputIndex,
                                        const FloatOperands& floats);

}  // namespace lowerdeck::mnn
