#include "core/project/run_figures.h"

#include <chrono>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/measure/states.h"
#include "core/project/choices.h"
#include "core/project/footprint.h"
#include "core/project/recipe_options.h"

namespace lowerdeck {
namespace {

// The least of a few runs, since other work only ever adds to it.
Result<double> millisecondsOf(const Conversion& conversion, const SampleSet& samples) {
  constexpr int kMostRuns = 10;
  constexpr double kEnoughMilliseconds = 200;
  const Graph& graph = conversion.timeline.result();
  const Engine engine = TRY(deviceEngine(graph, {conversion.recipe.rounding}));
  const std::vector<Tensor> inputs = inputsFor(graph, samples, TRY(samples.load(0)), {});
  double least = HUGE_VAL;
  for (int run = 0; run < kMostRuns && (run < 2 || least * run < kEnoughMilliseconds); ++run) {
    const auto start = std::chrono::steady_clock::now();
    TRY(engine.run(inputs));
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count());
  }
  return least;
}

}  // namespace

Result<RunFigures> RunFigures::of(const Conversion& conversion, const Evaluation& evaluation) {
  const Comparison& comparison = evaluation.comparison;
  const auto [flashBytes, arena, time] = TRY(footprintOf(conversion));
  return RunFigures{conversion.recipe,
                    comparison.task.main() ? std::optional(*comparison.task.main()) : std::nullopt,
                    comparison.worstSqnrDb(),
                    comparison.harm(),
                    flashBytes,
                    arena ? std::optional(arena->totalBytes()) : std::nullopt,
                    TRY(millisecondsOf(conversion, evaluation.samples))};
}

std::string shortTextOf(const Recipe& recipe) {
  std::vector<std::string> parts{recipe.quantize == Precision::Float ? "float"
                                                                     : spellingOf(recipe.quantize)};
  for (const RecipeOption& option : recipeOptions()) {
    const bool isOfConversion =
        option.control.group >= ControlGroup::Ports || option.name == "target";
    if (isOfConversion && option.name != "task" && option.get(recipe) != option.get(Recipe()))
      parts.push_back(fmt::format("{} {}", option.name, option.valueIn(recipe)));
  }
  for (const Fix& fix : recipe.fixes) parts.push_back(spellingOf(fix.kind));
  if (const int64_t layers = std::ssize(recipe.quantization.layers); layers > 0)
    parts.push_back(countText(layers, "layer") + " set");
  if (!recipe.edits.empty()) parts.push_back(countText(std::ssize(recipe.edits), "edit"));
  return listText(parts);
}

}  // namespace lowerdeck
