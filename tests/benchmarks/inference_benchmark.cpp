// Times the device engine on one thread, for inference_rows.py, and prints JSON.
//
//   inference_benchmark MODEL.tflite INPUTS SECONDS [INSTRUCTION_SET]

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "core/backends/backends.h"
#include "core/kernels/fast/instruction_sets.h"
#include "core/project/model_file.h"
#include "core/samples/sample_set.h"
#include "core/tflite/ops/batch_matmul.h"
#include "tests/support/device_program.h"

namespace lowerdeck {
namespace {

template <class Work>
double secondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The shortest of as many runs as fit the time, and at least two.
template <class Work>
double bestSecondsOf(double budget, const Work& work) {
  double best = secondsOf(work);
  for (double spent = 0; spent < budget;) {
    const double seconds = secondsOf(work);
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

double peakProductsPerSecond() {
  int64_t products = 0;
  const double seconds =
      bestSecondsOf(0.01, [&] { products = kernels::fast::multiplyAtPeak(100'000); });
  return static_cast<double>(products) / seconds;
}

// The products that the layer's definition asks for; 0 for other nodes.
int64_t productsOf(const Graph& graph, const Node& node) {
  if (const auto* product = node.as<tfl::BatchMatMul>()) {
    return elementCount(graph.shape(node.output())) *
           graph.shape(node.input(0)).rbegin()[product->adjointX ? 1 : 0];
  }
  const std::optional<FilterLayout> layout = node.traits().filters;
  if (!layout) return 0;
  const bool transposed = tfl::builtinOf(node.op) == tfl::Builtin::TRANSPOSE_CONV;
  const Shape& pixels = graph.shape(transposed ? node.input(layout->data) : node.output());
  return elementCount(pixels) / pixels.back() * elementCount(graph.shape(node.input(1)));
}

Result<nlohmann::json> timeNodes(const Graph& graph, const Engine& engine,
                                 std::span<const Tensor> inputs, double budget) {
  std::vector<double> best = TRY(test::deviceProgramOf(engine)->secondsOfNodes(inputs));
  bestSecondsOf(budget, [&] {
    std::ranges::transform(best, *test::deviceProgramOf(engine)->secondsOfNodes(inputs),
                           best.begin(), std::ranges::min);
  });
  nlohmann::json nodes = nlohmann::json::array();
  for (const Node* node : graph.executionOrder()) {
    nodes.push_back({{"op", node->op.name()},
                     {"filters", productsOf(graph, *node) ? graph.shape(node->input(1)) : Shape()},
                     {"output", graph.shape(node->output())},
                     {"fast", test::deviceProgramOf(engine)->hasFastKernel(node->id)},
                     {"products", productsOf(graph, *node)},
                     {"seconds", best[nodes.size()]}});
  }
  return nodes;
}

Result<nlohmann::json> measure(const char* model, const char* samples, double budget) {
  const Graph graph = TRY(openModel(model));
  const std::vector<Tensor> inputs = TRY(TRY(SampleSet::open({samples}, graph)).load(0));
  const Engine engine = TRY(deviceEngine(graph));
  const nlohmann::json nodes = TRY(timeNodes(graph, engine, inputs, budget / 2));
  return nlohmann::json{{"seconds", bestSecondsOf(budget, [&] { CHECK(engine.run(inputs)); })},
                        {"create_seconds", secondsOf([&] { CHECK(deviceEngine(graph)); })},
                        {"arena_bytes", test::deviceProgramOf(engine)->arenaBytes()},
                        {"peak", peakProductsPerSecond()},
                        {"nodes", nodes}};
}

}  // namespace
}  // namespace lowerdeck

int main(int count, char** arguments) {
  namespace fast = lowerdeck::kernels::fast;
  if (count < 4) {
    fmt::print(stderr, "Usage: inference_benchmark MODEL.tflite INPUTS SECONDS [SET]\n");
    return 2;
  }
  const std::string set = count > 4 ? arguments[4] : fast::instructionSets().front();
  if (std::ranges::count(fast::instructionSets(), set) == 0) {
    fmt::print(stderr, "This processor has {}.\n", fmt::join(fast::instructionSets(), ", "));
    return 2;
  }
  fast::useInstructionSet(set);
  auto result = lowerdeck::measure(arguments[1], arguments[2], std::stod(arguments[3]));
  if (!result) {
    fmt::print(stderr, "{}\n", result.error().message);
    return 1;
  }
  (*result)["instruction_set"] = set;
  fmt::print("{}\n", result->dump());
}
