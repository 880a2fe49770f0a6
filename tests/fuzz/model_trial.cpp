#include "tests/fuzz/model_trial.h"

#include <algorithm>
#include <tuple>

#include "core/backends/backends.h"
#include "core/project/export.h"
#include "core/project/model_file.h"

namespace lowerdeck {
namespace {

// Large tensors are legal, but would leave the fuzzer a few trials a minute.
bool isSmall(const Graph& graph) {
  constexpr int64_t kSmallCount = 1 << 16;
  return std::ranges::all_of(graph.values(), [](const Value* value) {
    return checkedElementCount(value->type.shape).value_or(0) <= kSmallCount;
  });
}

Result<void> runOnPattern(const Graph& graph) {
  std::vector<Tensor> inputs;
  for (const Port& port : graph.inputs()) {
    const TensorType& type = graph.type(port.value);
    if (!isStatic(type.shape) || !isNumeric(type.element)) return {};
    Ints pattern(TRY(checkedElementCount(type.shape)));
    std::ranges::generate(pattern, [next = 0]() mutable { return next++ * 37 % 256 - 128; });
    inputs.push_back(cast(Tensor::of(type.shape, pattern), type.element));
  }
  TRY(TRY(deviceEngine(graph)).run(inputs));
  return {};
}

}  // namespace

Result<void> tryModel(const Recipe& recipe) {
  const Graph source = TRY(openModel(recipe.model));
  for (const Node* node : source.nodes()) std::ignore = source.describe(*node);
  if (!isSmall(source)) return {};

  const Conversion conversion = TRY(convert(source, recipe, {.threads = 1}));
  if (!isSmall(conversion.timeline.result())) return {};
  std::ignore = exportBytes(conversion, ModelFormat::Onnx);
  TRY(exportBytes(conversion, recipe.deviceFormat()));
  return runOnPattern(conversion.timeline.result());
}

}  // namespace lowerdeck
