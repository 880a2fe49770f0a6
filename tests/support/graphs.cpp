#include "tests/support/graphs.h"

#include <cstdlib>
#include <random>

#include "core/onnx/onnx_reader.h"
#include "core/rules/passes.h"
#include "core/run/checks/step_check.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck::test {

Graph liftOnnxText(const std::string& text) {
  const auto bytes = std::make_shared<std::string>(onnxBytesFromText(text));
  return must(parseOnnx({bytes, std::as_bytes(std::span(*bytes))}, "model.onnx"));
}

Timeline convertUntil(const Graph& source, std::string_view pass, const PassOptions& options) {
  Timeline timeline(source);
  const Task task;
  for (const FloatPass& next : kFloatPasses) {
    Rewriter rewriter(timeline, next.info, task);
    must(next.run(rewriter, options));
    rewriter.finish();
    if (next.info.name == pass) return timeline;
  }
  throw std::runtime_error("There is no such pass.");
}

const Node& nodeNamed(const Graph& graph, const std::string& name) {
  for (const Node* node : graph.nodes()) {
    if (node->name == name) return *node;
  }
  throw std::runtime_error("There is no node " + name);
}

std::vector<std::string> opNames(const Graph& graph) {
  std::vector<std::string> names;
  for (const Node* node : graph.executionOrder()) names.push_back(node->op.name());
  return names;
}

std::vector<std::string> declinedReasons(const Timeline& timeline) {
  std::vector<std::string> reasons;
  for (const PassRecord& pass : timeline.passes()) {
    for (const Declined& declined : pass.declined) {
      reasons.push_back(declined.nodeName + ": " + declined.reason);
    }
  }
  return reasons;
}

std::vector<float> runFloat(const Graph& graph, const std::vector<float>& input) {
  const std::vector<Tensor> inputs{Tensor::of(graph.shape(graph.inputs().at(0).value), input)};
  return must(must(floatEngine(graph)).run(inputs))[0].toFloats();
}

Tensor seededFloats(const Shape& shape, uint32_t seed, float low, float high) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> values(low, high);
  Tensor tensor(ElementType::Float32, shape);
  for (float& value : tensor.mutableData<float>()) value = values(random);
  return tensor;
}

void expectSameResults(const Timeline& timeline) {
  const Graph& result = timeline.result();
  must(validate(result));
  std::vector<Tensor> inputs;
  std::vector<Tensor> convertedInputs;
  for (const Port& port : result.inputs()) {
    const TensorType type = permuted(result.type(port.value), inverseOf(port.permutation));
    const float low = isFloat(type.element) ? -4 : 0;
    const float high = isFloat(type.element) ? 4 : 2;
    inputs.push_back(cast(seededFloats(type.shape, inputs.size() + 1, low, high), type.element));
    convertedInputs.push_back(transpose(inputs.back(), port.permutation));
  }
  const auto expected = must(must(floatEngine(timeline.source())).run(inputs));
  const auto actual = must(must(floatEngine(result)).run(convertedInputs));
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const Port& port = result.outputs()[i];
    const Tensor reference = transpose(expected[i], port.permutation);
    EXPECT_EQ(port.name, timeline.source().outputs()[i].name);
    ASSERT_EQ(actual[i].shape(), reference.shape()) << port.name;
    EXPECT_LE(difference(reference.toFloats(), actual[i].toFloats()).largest,
              1e-4 * summarize(reference.toFloats()).largestMagnitude())
        << port.name;
  }
  for (int64_t index = 0; index < timeline.stepCount(); ++index) {
    const StepCheck check = checkStep(timeline, index);
    EXPECT_NE(check.verdict, Verdict::Failed)
        << timeline.step(index).patch.reason << " " << check.detail;
  }
}

std::optional<std::filesystem::path> sharedPath(const std::string& relative) {
  const auto shared = std::filesystem::path(LOWERDECK_SOURCE_DIR).parent_path() / "shared";
  if (exists(shared)) return shared / relative;
  if (std::getenv("CI") != nullptr) throw std::runtime_error("../shared is missing.");
  return std::nullopt;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "lowerdeck-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("Cannot make a folder.");
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lowerdeck::test
