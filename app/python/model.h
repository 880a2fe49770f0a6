#pragma once

#include <optional>

#include "app/commands/comparing.h"
#include "app/commands/exporting.h"
#include "app/commands/json.h"
#include "app/python/call.h"
#include "app/python/keywords.h"

// What Python may ask of a conversion. Nothing here needs the interpreter or its lock.
namespace lowerdeck::python {

// How an array holds the samples of an input.
struct ArrayReading {
  std::optional<int64_t> rows;  // Nothing if it is one sample.
  bool hasAllAxes = false;
};

struct Compared {
  Json json;
  std::string html;
};

struct Tuned {
  Recipe recipe;
  Json json;
};

struct Model {
  using Path = std::filesystem::path;

  // Runs the float passes, which read no samples. finished() does the rest.
  static Result<Model> lower(const Path& modelOrRecipe, const std::string& options,
                             const Paths& paths, Call& call);
  Result<Model> finished(Call& call) const;
  Result<Model> replayed(const Recipe& recipe, Call& call) const;
  // For the files that only judge: the samples, their labels and the names of the classes.
  Result<Model> judgedOn(const Paths& paths) const;

  // Those that samples must hold, and so no state.
  std::vector<std::string> inputNames() const;
  bool carriesState() const;
  Result<ArrayReading> readingOf(const std::string& input, const Shape& shape) const;

  // Without a step these are of the result.
  Result<Json> graphJson(std::optional<int64_t> step) const;
  Result<Tensor> values(const std::string& name, std::optional<int64_t> step, int64_t sample,
                        bool real, Call& call) const;
  Result<Json> steps(bool check, Call& call) const;
  Result<std::vector<SampleOutputs>> outputs(Call& call) const;

  Result<Compared> compare(const ReportRequest& request, const CustomMetric& metric,
                           bool showsSamples, Call& call) const;
  // `onSamples` is the goal's metric for the recipe's samples. A `point` counts from 1.
  Result<Tuned> tune(const TuningGoal& goal, const CustomMetric& onSamples,
                     std::optional<size_t> point, Call& call) const;

  Result<std::string> save(const ExportRequest& request, bool overwrite, Call& call) const;
  Result<void> saveReport(const Path& path, const std::string& html, bool overwrite) const;
  // `addFiles` runs once the recipe is known to be writable.
  Result<void> saveRecipe(const Path& path, const Paths& paths, bool overwrite,
                          const std::function<void()>& addFiles) const;

  RecipeArguments given;
  Graph source;
  Conversion conversion;
};

}  // namespace lowerdeck::python
