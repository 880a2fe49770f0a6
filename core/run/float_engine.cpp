#include "core/run/float_engine.h"

#include <onnxruntime_cxx_api.h>

#include <cstring>

#include "core/formats/onnx/onnx_writer.h"

namespace lowerdeck {
namespace {

Ort::Env& runtimeEnvironment() {
  // Never destroyed: sessions may outlive main(). Errors reach us as exceptions, not in its log.
  static auto* environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "lowerdeck");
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

Result<Tensor> copyOf(const Ort::Value& value, const std::string& name) {
  if (!value.HasValue() || !value.IsTensor()) return fail("'{}' is not a tensor.", name);
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const auto element = static_cast<ElementType>(info.GetElementType());
  if (!crossesToRuntime(element)) {
    return fail("'{}' holds {} values, which are not supported.", name, nameOf(element));
  }
  Tensor tensor(element, info.GetShape());
  std::copy_n(static_cast<const std::byte*>(value.GetTensorRawData()), tensor.bytes().size(),
              tensor.mutableBytes().data());
  return tensor;
}

std::vector<const char*> cStrings(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

struct FloatEngine::Session {
  RunnableOnnx model;  // Owns the weights that the session borrows.
  Ort::Session runtime{nullptr};
};

Result<FloatEngine> FloatEngine::create(const Graph& graph) {
  ValueIds outputs;
  for (const Port& port : graph.outputs()) outputs.push_back(port.value);
  return create(graph, outputs);
}

Result<FloatEngine> FloatEngine::create(const Graph& graph, const ValueIds& outputs) {
  FloatEngine engine;
  engine.session_ = std::make_shared<Session>();
  RunnableOnnx& model = engine.session_->model;
  model = TRY(writeRunnableOnnx(graph, outputs));
  try {
    const Ort::Env& environment = runtimeEnvironment();
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetLogSeverityLevel(4);
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
    std::vector<std::string> names;
    std::vector<Ort::Value> weights;
    for (const RunnableOnnx::Weight& weight : model.weights) {
      names.push_back(weight.name);
      weights.push_back(runtimeValueOf(weight.tensor));
    }
    if (!weights.empty()) options.AddExternalInitializers(names, weights);
    engine.session_->runtime =
        Ort::Session(environment, model.model.data(), model.model.size(), options);
  } catch (const Ort::Exception& error) {
    return fail("ONNX Runtime cannot load it: {}", error.what());
  }
  model.model = {};
  return engine;
}

Result<std::vector<Tensor>> FloatEngine::run(std::span<const Tensor> inputs) const {
  const RunnableOnnx& model = session_->model;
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
    const std::vector<Ort::Value> results = session_->runtime.Run(
        Ort::RunOptions(), cStrings(model.inputNames).data(), values.data(), values.size(),
        cStrings(model.outputNames).data(), model.outputNames.size());
    for (size_t i = 0; i < results.size(); ++i) {
      outputs.push_back(TRY(copyOf(results[i], model.outputNames[i])));
    }
  } catch (const Ort::Exception& error) {
    return fail("ONNX Runtime cannot run it: {}", error.what());
  }
  return outputs;
}

}  // namespace lowerdeck
