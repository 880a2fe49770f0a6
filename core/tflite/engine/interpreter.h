#pragma once

#include "core/backend/backend.h"
#include "core/run/engine.h"

namespace lowerdeck::device {

// Whether the graph has free sizes, computed parameters or control flow, which no arena can be
// planned for.
bool needsInterpreter(const Graph& graph);

// It runs node by node, and prepares each integer kernel for the sizes that it meets.
Engine::Loaded loadInterpreter(const Graph& graph, const ValueIds& values,
                               const DeviceOptions& options);

}  // namespace lowerdeck::device
