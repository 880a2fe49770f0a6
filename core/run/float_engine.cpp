#include "core/run/float_engine.h"

#include <onnxruntime_cxx_api.h>

#include <cstring>

#include "core/formats/onnx/channel_first.h"
#include "core/formats/onnx/onnx_writer.h"
#include "core/graph/patch.h"
#include "core/ops/tfl/builtin.h"

namespace lowerdeck {
namespace {

// ONNX Runtime keeps rearranged copies of weights, unless told not to. Beyond this we tell it.
constexpr int64_t kMostBytesToCopy = int64_t{256} << 20;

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

// A view of the value's elements if `owner` keeps them alive, and a copy if that is null.
Result<Tensor> tensorOf(const Ort::Value& value, const std::string& name,
                        const std::shared_ptr<const void>& owner) {
  if (!value.HasValue() || !value.IsTensor()) return fail("'{}' is not a tensor.", name);
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const auto element = static_cast<ElementType>(info.GetElementType());
  if (!crossesToRuntime(element)) {
    return fail("'{}' holds {} values, which are not supported.", name, nameOf(element));
  }
  const std::span bytes(static_cast<const std::byte*>(value.GetTensorRawData()),
                        info.GetElementCount() * sizeOf(element));
  if (owner) return Tensor(element, info.GetShape(), {owner, bytes});
  Tensor tensor(element, info.GetShape());
  std::ranges::copy(bytes, tensor.mutableBytes().data());
  return tensor;
}

std::vector<const char*> cStrings(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

ValueIds outputValuesOf(const Graph& graph) {
  ValueIds outputs;
  for (const Port& port : graph.outputs()) outputs.push_back(port.value);
  return outputs;
}

bool hasLargeWeights(const Graph& graph) {
  int64_t bytes = 0;
  for (const Value* value : graph.values())
    bytes += value->constant ? value->constant.byteSize() : 0;
  return bytes > kMostBytesToCopy;
}

// The optimizer would move codes to integer kernels that saturate, and change where float16 rounds.
bool computesInFloat32(const Graph& graph) {
  const auto isPlain = [&](const Value* value) {
    using enum ElementType;
    const ElementType element = value->type.element;
    return !value->type.quant && (element == Float32 || element == Int32 || element == Int64 ||
                                  element == Bool || graph.isInput(value->id));
  };
  return std::ranges::all_of(graph.values(), isPlain) &&
         std::ranges::all_of(graph.nodes(), [](const Node* node) { return node->bodies.empty(); });
}

// The lowered graph in ONNX's axis order, between ports that take and give its values as they are.
Result<Graph> channelFirstBetween(const Graph& lowered, const ValueIds& outputs) {
  Patch ports{.inputs = lowered.inputs(), .outputs = std::vector<Port>(), .ids = lowered.ids()};
  for (Port& port : *ports.inputs) port = {.name = port.name, .value = port.value};
  for (const ValueId id : outputs) ports.outputs->push_back({.value = id});
  return spellChannelFirst(lowered.apply(ports));
}

}  // namespace

bool isLowered(const Graph& graph) {
  return graph.nodeCount() > 0 && std::ranges::all_of(graph.nodes(), [](const Node* node) {
           return tfl::builtinOf(node->op).has_value();
         });
}

struct FloatEngine::Session {
  RunnableOnnx model;  // Owns the weights that the session borrows.
  Ort::Session runtime{nullptr};
  bool lendsResults = false;
};

Result<FloatEngine> FloatEngine::create(const Graph& graph) {
  return create(graph, outputValuesOf(graph));
}

Result<FloatEngine> FloatEngine::create(const Graph& graph, const ValueIds& outputs) {
  return load(graph, outputs, Mode::Plain);
}

Result<FloatEngine> FloatEngine::createFast(const Graph& graph, const ValueIds& outputs) {
  const bool lowered = isLowered(graph);
  const Graph spelled = lowered ? TRY(channelFirstBetween(graph, outputs)) : graph;
  const ValueIds wanted = lowered ? outputValuesOf(spelled) : outputs;
  const bool optimizes = computesInFloat32(graph) && !hasLargeWeights(graph);
  Result<FloatEngine> engine = load(spelled, wanted, optimizes ? Mode::Optimized : Mode::Plain);
  // The optimizer refuses some valid models.
  if (!engine && optimizes) engine = load(spelled, wanted, Mode::Plain);
  if (engine) engine->session_->lendsResults = true;
  return engine;
}

Result<FloatEngine> FloatEngine::load(const Graph& graph, const ValueIds& outputs, Mode mode) {
  FloatEngine engine;
  engine.session_ = std::make_shared<Session>();
  RunnableOnnx& model = engine.session_->model;
  model = TRY(writeRunnableOnnx(graph, outputs));
  try {
    const Ort::Env& environment = runtimeEnvironment();
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetLogSeverityLevel(4);
    options.SetGraphOptimizationLevel(mode == Mode::Plain ? ORT_DISABLE_ALL : ORT_ENABLE_ALL);
    // One pads a MaxPool with -inf where the model has 0, one moves transposes that are well
    // placed, and the rest take patterns for operators that do not quite equal them.
    options.AddConfigEntry("optimization.disable_specified_optimizers",
                           "Pad_Fusion;TransposeOptimizer;DivMulFusion;ReshapeFusion;"
                           "MatMulScaleFusion;LayerNormFusionL1;LayerNormFusionL2;"
                           "SimplifiedLayerNormFusion;SkipLayerNormFusion;AttentionFusion");
    if (hasLargeWeights(graph)) options.AddConfigEntry("session.disable_prepacking", "1");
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
    struct Results {
      std::shared_ptr<Session> session;  // Its arena holds the values.
      std::vector<Ort::Value> values;
    };
    const auto results = std::make_shared<Results>();
    results->session = session_;
    results->values = session_->runtime.Run(
        Ort::RunOptions(), cStrings(model.inputNames).data(), values.data(), values.size(),
        cStrings(model.outputNames).data(), model.outputNames.size());
    for (size_t i = 0; i < results->values.size(); ++i) {
      outputs.push_back(TRY(tensorOf(results->values[i], model.outputNames[i],
                                     session_->lendsResults ? results : nullptr)));
    }
  } catch (const Ort::Exception& error) {
    return fail("ONNX Runtime cannot run it: {}", error.what());
  }
  return outputs;
}

}  // namespace lowerdeck
