#pragma once

#include "core/backend/backend.h"

// The list of backends. No other module knows which there are.
namespace lowerdeck {

std::span<const Backend* const> allBackends();
const std::vector<Target>& allTargets();
Target defaultTarget();
Target targetNamed(std::string_view name);  // Null if there is none.
// The one whose arena is estimated, whatever a recipe's target is.
Target microcontrollerTarget();

// What is not lowered yet counts as the first backend's.
const Backend& backendOf(const Op& op);
const Backend& backendOf(const Graph& graph);
const Backend& backendOf(ModelFormat format);

std::string_view titleOf(ModelFormat format);      // "ONNX"
std::string_view extensionOf(ModelFormat format);  // ".onnx"

// Runs a lowered graph as the device does, bit for bit. It gives the outputs, or any `values`.
Result<Engine> deviceEngine(const Graph& graph, const DeviceOptions& options = {});
Result<Engine> deviceEngine(const Graph& graph, const ValueIds& values,
                            const DeviceOptions& options);

// Runs a lowered float graph on many samples, as fast as may be. Its results are the same on every
// run, and differ from the float engine's by rounding.
Result<Engine> statisticsEngine(const Graph& graph, const ValueIds& values, const Task& task);

}  // namespace lowerdeck
