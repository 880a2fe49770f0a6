#include "core/run/float/runtime_session.h"

#include <onnxruntime_cxx_api.h>

#include <cstdlib>
#include "core/base/system.h"
#include "core/onnx/onnx_writer.h"

namespace lowerdeck {
namespace {

// Some builds report as soon as their environment is made, unless this is set. It is set before
// main(), while there is no other thread that could be reading the variables.
[[maybe_unused]] const bool kTelemetryOff = os::setVariable("ORT_DISABLE_TELEMETRY", "1");

Ort::Env& runtimeEnvironment() {
  // Never destroyed: sessions may outlive main(). Errors reach us as exceptions, not in its log.
  static auto* environment =
      &(new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "lowerdeck"))->DisableTelemetryEvents();
  return *environment;
}

// Borrows the tensor's elements.
Ort::Value runtimeValueOf(const Tensor& tensor) {
  static const auto* memory =
      new Ort::MemoryInfo(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault));
  return Ort::Value::CreateTensor(*memory, const_cast<std::byte*>(tensor.bytes().data()),
                                  tensor.bytes().size(), tensor.shape().data(),
                                  tensor.shape().size(),
                                  static_cast<ONNXTensorElementDataType>(tensor.element()));
}

bool crossesToRuntime(ElementType element) {
  return sizeOf(element) > 0 && element != ElementType::Int4 && element != ElementType::UInt4;
}

// It takes over the value's memory, and keeps `session` alive.
Result<Tensor> tensorOf(Ort::Value value, const std::string& name,
                        std::shared_ptr<const void> session) {
  if (!value.HasValue() || !value.IsTensor()) return fail("'{}' is not a tensor.", name);
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const auto element = static_cast<ElementType>(info.GetElementType());
  if (!crossesToRuntime(element)) {
    return fail("'{}' holds {} values, which are not supported.", name, nameOf(element));
  }
  const std::span bytes(static_cast<const std::byte*>(value.GetTensorRawData()),
                        info.GetElementCount() * sizeOf(element));
  using Owner = std::pair<std::shared_ptr<const void>, Ort::Value>;
  return Tensor(element, info.GetShape(),
                {std::make_shared<Owner>(std::move(session), std::move(value)), bytes});
}

std::vector<const char*> cStrings(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

Ort::SessionOptions settingsFor(RuntimeSession::Options options) {
  Ort::SessionOptions settings;
  settings.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetLogSeverityLevel(4);
  // Each session's arena would keep the most that it ever held, and some engines have hundreds.
  settings.DisableCpuMemArena().DisableMemPattern();
  settings.SetGraphOptimizationLevel(options.optimizes ? ORT_ENABLE_ALL : ORT_DISABLE_ALL);
  // One pads a MaxPool with -inf where the model has 0, one moves transposes that are well
  // placed, and the rest take patterns for operators that do not quite equal them.
  settings.AddConfigEntry("optimization.disable_specified_optimizers",
                          "Pad_Fusion;TransposeOptimizer;DivMulFusion;ReshapeFusion;"
                          "MatMulScaleFusion;LayerNormFusionL1;LayerNormFusionL2;"
                          "SimplifiedLayerNormFusion;SkipLayerNormFusion;AttentionFusion");
  if (!options.packsWeights) settings.AddConfigEntry("session.disable_prepacking", "1");
  return settings;
}

}  // namespace

struct RuntimeSession::State {
  RunnableOnnx model;  // Owns the weights that the session borrows.
  Ort::Session runtime{nullptr};
  bool isOptimized = false;  // A result may then be a folded constant, which the session owns.
};

Result<RuntimeSession> RuntimeSession::load(const Graph& graph, const ValueIds& outputs,
                                            Options options) {
  RuntimeSession session;
  State& state = *(session.state_ = std::make_shared<State>());
  state.isOptimized = options.optimizes;
  state.model = TRY(writeRunnableOnnx(graph, outputs, !options.packsWeights));
  const std::string bytes = std::move(state.model.model);
  try {
    const Ort::Env& environment = runtimeEnvironment();
    Ort::SessionOptions settings = settingsFor(options);
    std::vector<std::string> names;
    std::vector<Ort::Value> weights;
    for (const RunnableOnnx::Weight& weight : state.model.weights) {
      names.push_back(weight.name);
      weights.push_back(runtimeValueOf(weight.tensor));
    }
    if (!weights.empty()) settings.AddExternalInitializers(names, weights);
    state.runtime = Ort::Session(environment, bytes.data(), bytes.size(), settings);
  } catch (const Ort::Exception& error) {
    return fail("ONNX Runtime cannot load it: {}", error.what());
  }
  return session;
}

Result<std::vector<Tensor>> RuntimeSession::run(std::span<const Tensor> inputs) const {
  const RunnableOnnx& model = state_->model;
  CHECK(inputs.size() == model.inputNames.size());
  std::vector<Tensor> outputs;
  if (model.outputNames.empty()) return outputs;
  try {
    std::vector<Ort::Value> values;
    for (const Tensor& input : inputs) {
      if (!crossesToRuntime(input.element())) {
        return fail("Inputs of type {} are not supported.", nameOf(input.element()));
      }
      values.push_back(runtimeValueOf(input));
    }
    std::vector<const char*> names = cStrings(model.inputNames);
    for (const RunnableOnnx::Weight& weight : model.fedWeights) {
      names.push_back(weight.name.c_str());
      values.push_back(runtimeValueOf(weight.tensor));
    }
    std::vector<Ort::Value> results =
        state_->runtime.Run(Ort::RunOptions(), names.data(), values.data(), values.size(),
                            cStrings(model.outputNames).data(), model.outputNames.size());
    for (size_t i = 0; i < results.size(); ++i) {
      outputs.push_back(TRY(tensorOf(std::move(results[i]), model.outputNames[i],
                                     state_->isOptimized ? state_ : nullptr)));
    }
  } catch (const Ort::Exception& error) {
    return fail("ONNX Runtime cannot run it: {}", error.what());
  }
  return outputs;
}

}  // namespace lowerdeck
