#include "app/python/model.h"

#include <algorithm>

#include "app/commands/tuning_text.h"
#include "core/edit/names.h"
#include "core/project/export.h"
#include "core/project/inspection/state_tensors.h"
#include "core/project/samples/checked_samples.h"
#include "core/samples/arrays/sample_array.h"
#include "core/samples/state_pairs.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::python {
namespace {

StatePairs statesOf(const Conversion& conversion) {
  return withVariables(conversion.recipe.streaming.states, conversion.floatGraph);
}

Result<int64_t> stateAfter(const Timeline& timeline, std::optional<int64_t> step) {
  const int64_t last = timeline.stepCount();
  if (step && (*step < 0 || *step > last))
    return fail("there is no step {}; the last is {}.", *step, last);
  return step.value_or(last);
}

// A port, a tensor, or a node that stands for its first result.
Result<ValueId> valueNamed(const Graph& graph, const std::string& name) {
  std::vector<std::string> known;
  for (const auto* ports : {&graph.outputs(), &graph.inputs()}) {
    for (const Port& port : *ports) {
      if (known.emplace_back(port.name) == name) return port.value;
    }
  }
  for (const Value* value : graph.values()) {
    if (known.emplace_back(value->name) == name) return value->id;
  }
  for (const Node* node : graph.nodes()) {
    if (node->output() != ValueId::None && known.emplace_back(node->name) == name)
      return node->output();
  }
  return fail("there is no tensor or node '{}'.{}", name, suggestionFor(name, known));
}

Result<std::vector<SampleOutputs>> outputsOn(const Conversion& conversion, const SampleSet& samples,
                                             const Task& task) {
  return withConvertedOutputs(
      TRY(floatOutputsOn(comparedModels(conversion).floatGraph, samples, task)),
      conversion.timeline.result(), conversion.recipe.rounding, samples, task);
}

}  // namespace

Result<Model> Model::lower(const Path& modelOrRecipe, const std::string& options,
                           const Paths& paths, Call& call) {
  const RecipeArguments given = TRY(argumentsOf(options, paths));
  const Job job = TRY(openJob(modelOrRecipe, given, /*exports=*/true));
  return Model{given, job.source, TRY(convertFloat(job.source, job.recipe, call.task()))};
}

Result<Model> Model::finished(Call& call) const {
  Model model{given, source, TRY(quantizeConversion(conversion, call.task()))};
  call.note(model.conversion.notes);
  return model;
}

Result<Model> Model::replayed(const Recipe& recipe, Call& call) const {
  return Model{given, source, TRY(convertFloat(source, recipe, call.task()))}.finished(call);
}

Result<Model> Model::judgedOn(const Paths& paths) const {
  Model model = *this;
  model.conversion.recipe = TRY(withPaths(conversion.recipe, paths));
  return model;
}

std::vector<std::string> Model::inputNames() const {
  const StatePairs states = statesOf(conversion);
  std::vector<std::string> names;
  for (const Port& port : conversion.floatGraph.inputs()) {
    if (!states.contains(port.name)) names.push_back(port.name);
  }
  return names;
}

bool Model::carriesState() const { return !statesOf(conversion).empty(); }

Result<ArrayReading> Model::readingOf(const std::string& input, const Shape& shape) const {
  const Graph& graph = conversion.floatGraph;
  const auto port = std::ranges::find(graph.inputs(), input, &Port::name);
  CHECK(port != graph.inputs().end());
  const InputSlot slot(graph, *port);
  const SampleArray array = TRY(SampleArray::fit({.shape = shape}, slot));
  return ArrayReading{array.stacked ? std::optional(array.count()) : std::nullopt,
                      shape.size() >= slot.sourceShape.size()};
}

Result<Json> Model::graphJson(std::optional<int64_t> step) const {
  return modelJson(conversion.timeline.graphAt(TRY(stateAfter(conversion.timeline, step))), {});
}

Result<Tensor> Model::values(const std::string& name, std::optional<int64_t> step, int64_t sample,
                             bool real, Call& call) const {
  const int64_t state = TRY(stateAfter(conversion.timeline, step));
  const Graph graph = conversion.timeline.graphAt(state);
  const Value& value = graph.value(TRY(valueNamed(graph, name)));
  Tensor tensor;
  if (value.constant) {
    tensor = value.constant.load();
  } else {
    const SampleSet samples = TRY(samplesToInspect(conversion, call.task()));
    if (sample < 0 || sample >= samples.size())
      return fail("there is no sample {}; the last is {}.", sample, samples.size() - 1);
    tensor = TRY(activationOf(conversion, state, value.id, samples, sample));
  }
  return real && value.type.quant ? realValues(tensor, value.type) : tensor;
}

Result<Json> Model::steps(bool check, Call& call) const {
  return stepsJson(conversion, check ? TRY(checkConversion(conversion, call.task()))
                                     : withoutChecking(conversion.timeline));
}

Result<std::vector<SampleOutputs>> Model::outputs(Call& call) const {
  const Recipe& recipe = conversion.recipe;
  TRY(exportedGraph(conversion, recipe.deviceFormat()));
  if (recipe.effectiveSamples().empty()) return fail("Running needs samples.");
  const SampleSet samples = TRY(openChecked(recipe.judgingSource(), conversion, call.task()));
  call.note(samples.notes());
  return outputsOn(conversion, samples, call.task());
}

Result<Compared> Model::compare(const ReportRequest& request, const CustomMetric& metric,
                                bool showsSamples, Call& call) const {
  Evaluation evaluation = TRY(evaluate(conversion, call.task()));
  if (metric) {
    const auto outputs = TRY(outputsOn(conversion, evaluation.samples, call.task()));
    evaluation.comparison.task.metrics.push_back(TRY(metric(outputs)));
  }
  const Report report =
      TRY(reportOn(conversion, evaluation, request, call.noteSink(), call.task()));
  Json json{
      {"data", comparisonJson(report)}, {"summary", Json::array()}, {"misses", Json::array()}};
  for (const auto& [name, text] : summaryOf(report))
    json["summary"].push_back(Json::array({name, text}));
  for (const GateResult& gate : report.gates) {
    if (!gate.passed) json["misses"].push_back(missText(gate));
  }
  return Compared{std::move(json), TRY(htmlOf(report, showsSamples))};
}

Result<Tuned> Model::tune(const TuningGoal& goal, const CustomMetric& onSamples,
                          std::optional<size_t> point, Call& call) const {
  const Recipe& recipe = conversion.recipe;
  const bool isJudged = !recipe.samples.empty();
  if (isJudged) call.note(TRY(checkJudgingSamples(source, recipe, call.task())));
  Tuning tuning = TRY(lowerdeck::tune(source, recipe, goal, call.task()));
  call.note(tuning.notes);
  if (point && !tuning.cancelled) {
    if (*point < 1 || *point > tuning.points.size()) return missingPoint(tuning, *point);
    tuning.chosen = *point - 1;
  }
  std::optional<TuningVerdict> verdict;
  if (isJudged && !tuning.cancelled) {
    Result<TuningVerdict> judged = judgeTuning(source, tuning, call.task(), onSamples);
    if (!judged && !judged.error().cancelled) return Failure(judged.error());
    if (judged) verdict = std::move(*judged);
  }
  if (!goal.isMetBy(tuning.best().score)) call.note(std::array{missText(tuning, goal)});
  return Tuned{tuning.best().recipe, tuningJson(tuning, goal, verdict)};
}

Result<std::string> Model::save(const ExportRequest& request, bool overwrite, Call& call) const {
  Job job{conversion.recipe, source};
  Outputs outputs(overwrite);
  outputs.protect(job.recipe, source);
  TRY(claimExport(job.recipe, given, request, outputs));
  std::string summary =
      TRY(addExport(job, request, outputs, call.noteSink(), call.task(), &conversion));
  TRY(outputs.commit());
  return summary;
}

Result<void> Model::saveReport(const Path& path, const std::string& html, bool overwrite) const {
  Outputs outputs(overwrite);
  outputs.protect(conversion.recipe, source);
  TRY(outputs.add(path, FileKind::Report, FileContents(html)));
  return outputs.commit();
}

Result<void> Model::saveRecipe(const Path& path, const Paths& paths, bool overwrite,
                               const std::function<void()>& addFiles) const {
  Outputs outputs(overwrite);
  outputs.protect(conversion.recipe, source);
  TRY(outputs.addRecipe(path, TRY(withPaths(conversion.recipe, paths))));
  addFiles();
  return outputs.commit();
}

}  // namespace lowerdeck::python
