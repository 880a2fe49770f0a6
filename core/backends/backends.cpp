#include "core/backends/backends.h"

#include <algorithm>
#include <array>

#include "core/mnn/backend.h"
#include "core/run/float/float_engine.h"
#include "core/tflite/backend.h"

namespace lowerdeck {
namespace {

const Backend& mnnBackend() {
  static const std::unique_ptr<const Backend> kBackend =
      mnn::makeBackend(mnnBackend, tfl::backend());
  return *kBackend;
}

template <class Test>
const Backend& backendWhere(const Test& test) {
  const auto found = std::ranges::find_if(allBackends(), test);
  return found == allBackends().end() ? *allBackends().front() : **found;
}

}  // namespace

std::span<const Backend* const> allBackends() {
  static const std::array kBackends{&tfl::backend(), &mnnBackend()};
  return kBackends;
}

const std::vector<Target>& allTargets() {
  static const std::vector<Target> kTargets = [] {
    std::vector<Target> targets;
    for (const Backend* backend : allBackends()) {
      for (const TargetInfo& target : backend->targets()) targets.push_back(&target);
    }
    return targets;
  }();
  return kTargets;
}

Target defaultTarget() { return allTargets().front(); }

Target targetNamed(std::string_view name) {
  const auto found = std::ranges::find(allTargets(), name, &TargetInfo::name);
  return found == allTargets().end() ? nullptr : *found;
}

Target microcontrollerTarget() {
  return *std::ranges::find_if(allTargets(), &TargetInfo::microcontroller);
}

const Backend& backendOf(const Op& op) {
  return backendWhere(
      [&](const Backend* backend) { return backend->prefix() == op.traits().backend; });
}

const Backend& backendOf(const Graph& graph) {
  const Node* last = graph.outputs().empty() ? nullptr : graph.producer(graph.outputs()[0].value);
  return last && !last->traits().backend.empty() ? backendOf(last->op)
                                                 : backendOf(graph.info().format);
}

const Backend& backendOf(ModelFormat format) {
  return backendWhere([&](const Backend* backend) { return backend->format() == format; });
}

std::string_view titleOf(ModelFormat format) {
  return format == ModelFormat::Onnx ? "ONNX" : backendOf(format).title();
}

std::string_view extensionOf(ModelFormat format) {
  return format == ModelFormat::Onnx ? ".onnx" : backendOf(format).extension();
}

Result<Engine> deviceEngine(const Graph& graph, const DeviceOptions& options) {
  return deviceEngine(graph, outputValuesOf(graph), options);
}

Result<Engine> deviceEngine(const Graph& graph, const ValueIds& values,
                            const DeviceOptions& options) {
  return Engine::create(graph, values, [&](const ValueIds& computed) {
    return backendOf(graph).loadOnDevice(graph, computed, options);
  });
}

Result<Engine> statisticsEngine(const Graph& graph, const ValueIds& values, const Task& task) {
  return Engine::create(graph, values, [&](const ValueIds& computed) -> Engine::Loaded {
    auto own = TRY(backendOf(graph).loadForStatistics(graph, computed, task));
    return own ? own : loadInOnnxRuntime(graph, computed, FloatMode::Fast);
  });
}

}  // namespace lowerdeck
