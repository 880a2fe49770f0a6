#pragma once

#include "core/run/engine.h"

// Runs any state of a graph through its ONNX spelling in ONNX Runtime, on one thread, so that the
// results are the same on every run. The arithmetic between quantized values is float.
namespace lowerdeck {

enum class FloatMode {
  AsWritten,  // With ONNX Runtime's optimizations off.
  // For many samples. A lowered graph runs channel-first, and a float32 one with the optimizations
  // on: several times faster, but rounded otherwise. Its tensors keep the engine's memory alive.
  Fast,
  // Fast for a lowered graph. Earlier states run as written, since it is they that are looked at.
  Probe,
};

// It gives the outputs, or any `values`.
Result<Engine> floatEngine(const Graph& graph, FloatMode mode = FloatMode::AsWritten);
Result<Engine> floatEngine(const Graph& graph, const ValueIds& values,
                           FloatMode mode = FloatMode::Probe);

Engine::Loaded loadInOnnxRuntime(const Graph& graph, const ValueIds& computed, FloatMode mode);

// Whether it has nodes, and all are a backend's.
bool isLowered(const Graph& graph);

}  // namespace lowerdeck
