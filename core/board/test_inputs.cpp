#include "core/board/test_inputs.h"

#include <algorithm>

#include "core/base/option_text.h"
#include "core/project/samples/checked_samples.h"
#include "core/run/checks/region_inputs.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostTestInputs = 3;  // They take flash.

Result<TestInput> seededTestInput(const Graph& graph) {
  const Captured none;
  RegionInputs seeded = RegionInputs::candidates(graph, none).back();
  TestInput input{"seeded numbers"};
  for (const Port& port : graph.inputs()) {
    // The id is the seed, and the exported file has other ids than its conversion.
    const Value value{.id = static_cast<ValueId>(input.tensors.size()),
                      .name = port.name,
                      .type = graph.type(port.value)};
    input.tensors.push_back(TRY(seeded.get(value)));
  }
  return input;
}

}  // namespace

Result<std::vector<TestInput>> testInputsOf(const Conversion& conversion, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  const Graph& graph = conversion.timeline.result();
  const std::filesystem::path& path = recipe.effectiveSamples();
  if (recipe.bundleTests == BundleTests::Seeded) return std::vector{TRY(seededTestInput(graph))};
  if (path.empty())
    return fail("{} needs {} or {}.", optionText("bundle-tests", "samples"), optionText("samples"),
                optionText("calibration"));

  const SampleSet samples =
      TRY(openSamples(recipe.sourceAt(path), graph, task)).spread(kMostTestInputs);
  std::vector<TestInput> inputs;
  for (int64_t index = 0; index < samples.size(); ++index) {
    std::vector<Tensor> tensors = TRY(samples.load(index));
    inputs.push_back({samples.name(index), std::move(tensors)});
  }
  return inputs;
}

}  // namespace lowerdeck
