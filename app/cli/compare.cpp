#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/table.h"
#include "core/base/text.h"
#include "core/project/evaluation.h"
#include "core/project/footprint.h"
#include "core/tensor/statistics.h"

namespace lowerdeck::cli {
namespace {

void declareCompare(CLI::App& command, Arguments& arguments) {
  declareJson(command, arguments);
  declareConversion(command, arguments);
}

double agreementOf(const Comparison& comparison) {
  return static_cast<double>(comparison.sampleCount - comparison.changedAnswers()) /
         static_cast<double>(comparison.sampleCount);
}

Json changedJson(const Evaluation& evaluation) {
  Json changed = Json::array();
  for (int64_t index = 0; const SampleAnswers& answers : evaluation.comparison.answers) {
    if (answers.changed()) {
      changed.push_back({{"sample", evaluation.samples.name(index)},
                         {"float", answers.floatAnswer},
                         {"converted", answers.convertedAnswer},
                         {"label", answers.label ? Json(*answers.label) : Json()}});
    }
    ++index;
  }
  return changed;
}

Json arenaJson(const ArenaEstimate& arena, const Graph& graph) {
  Json json{{"bytes", arena.totalBytes()},
            {"planned_bytes", arena.plannedBytes},
            {"persistent_bytes", arena.persistentBytes},
            {"operators", Json::array()}};
  for (const ArenaMoment& moment : arena.moments) {
    json["operators"].push_back(
        {{"name", graph.node(moment.node).name}, {"live_bytes", moment.liveBytes}});
  }
  return json;
}

Json comparisonJson(const Evaluation& evaluation, const Footprint& footprint, const Graph& graph) {
  const Comparison& comparison = evaluation.comparison;
  const std::optional<Accuracy>& accuracy = comparison.accuracy;
  Json json{{"samples", comparison.sampleCount},
            {"reference", comparison.againstDequantized ? "dequantized" : "source"},
            {"flash_bytes", footprint.flashBytes},
            {"arena", footprint.arena ? arenaJson(*footprint.arena, graph) : Json()},
            {"outputs", Json::array()},
            {"accuracy",
             {{"float", accuracy ? Json(accuracy->floatTop1) : Json()},
              {"converted", accuracy ? Json(accuracy->convertedTop1) : Json()}}},
            {"agreement", comparison.answers.empty() ? Json() : Json(agreementOf(comparison))},
            {"changed", changedJson(evaluation)},
            {"layers", Json::array()},
            {"findings", Json::array()}};
  for (const OutputComparison& output : comparison.outputs) {
    json["outputs"].push_back({{"name", output.name},
                               {"sqnr_db", output.sqnrDb},
                               {"largest_difference", output.largestDifference}});
  }
  for (const LayerComparison& layer : comparison.layers) {
    json["layers"].push_back({{"name", layer.name},
                              {"sources", layer.sources},
                              {"local_sqnr_db", layer.localSqnrDb},
                              {"accumulated_sqnr_db", layer.accumulatedSqnrDb}});
  }
  return json;
}

std::string decibelText(double sqnrDb) {
  return sqnrDb >= Difference::kMaxSqnrDb ? "exact" : fmt::format("{:.1f} dB", sqnrDb);
}

std::string layersText(const std::vector<LayerComparison>& layers) {
  if (layers.empty()) return "";
  Rows rows{{"local", "accumulated", "operator", "name"}};
  for (const LayerComparison& layer : layers) {
    rows.push_back({decibelText(layer.localSqnrDb), decibelText(layer.accumulatedSqnrDb),
                    layer.title, layer.name});
  }
  return "SQNR by layer, where higher is better\n" + tableText(rows, ">><<") + "\n";
}

std::string summaryText(const Comparison& comparison, const Footprint& footprint) {
  Rows rows;
  if (const std::optional<Accuracy>& accuracy = comparison.accuracy) {
    rows.push_back({comparison.againstDequantized ? "Dequantized top-1" : "Float top-1",
                    fmt::format("{:.2f}%", 100 * accuracy->floatTop1)});
    rows.push_back({"Converted top-1", fmt::format("{:.2f}%", 100 * accuracy->convertedTop1)});
  }
  if (!comparison.answers.empty()) {
    rows.push_back({"Answers changed",
                    fmt::format("{} of {}", comparison.changedAnswers(), comparison.sampleCount)});
  }
  for (const OutputComparison& output : comparison.outputs) {
    rows.push_back({fmt::format("Output '{}'", output.name),
                    fmt::format("SQNR {}, largest difference {:.3g}", decibelText(output.sqnrDb),
                                output.largestDifference)});
  }
  const auto worst = std::ranges::min_element(comparison.layers, {}, &LayerComparison::localSqnrDb);
  if (worst != comparison.layers.end() && worst->localSqnrDb < Difference::kMaxSqnrDb) {
    rows.push_back(
        {"Noisiest layer", fmt::format("'{}', {}", worst->name, decibelText(worst->localSqnrDb))});
  }
  rows.push_back({"Flash", bytesText(footprint.flashBytes)});
  if (footprint.arena)
    rows.push_back({"TFLite Micro arena", "about " + bytesText(footprint.arena->totalBytes())});
  return fmt::format("On {}{}\n{}", countText(comparison.sampleCount, "sample"),
                     comparison.againstDequantized ? ", against the dequantized model" : "",
                     tableText(rows, "<<"));
}

Result<ExitStatus> runCompare(const Arguments& arguments, Console& console) {
  const Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  const Conversion conversion = TRY(convertWithNotes(recipe, console));
  const Evaluation evaluation = TRY(evaluate(conversion, console.task()));
  const Comparison& comparison = evaluation.comparison;
  const Footprint footprint = TRY(footprintOf(conversion));
  console.notes(comparison.notes);
  TRY(saveRecipeIfAsked(recipe, arguments.recipe));
  TRY(arguments.json
          ? console.printJson(comparisonJson(evaluation, footprint, conversion.timeline.result()))
          : console.print(layersText(comparison.layers) + summaryText(comparison, footprint)));
  return ExitStatus::Done;
}

}  // namespace

const Command kCompareCommand{"compare", "Measures the converted model against the source",
                              declareCompare, runCompare};

}  // namespace lowerdeck::cli
