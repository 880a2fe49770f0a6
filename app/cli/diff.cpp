#include <algorithm>

#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/diff/parting.h"
#include "core/project/recipe_options.h"

namespace lowerdeck::cli {
namespace {

void declareDiff(CLI::App& command, Arguments& arguments) {
  command.add_option("FIRST", arguments.input, "An .onnx, .tflite or .mnn file")
      ->required()
      ->type_name("");
  command.add_option("SECOND", arguments.secondInput, "Another, of any format")
      ->required()
      ->type_name("");
  addRecipeOption(command, arguments.recipe, "samples");
  command.get_option("--samples")->description("Runs both, to find the first tensor that differs");
  addPreprocessingOptions(command, arguments.recipe);
  addRecipeOption(command, arguments.recipe, "rounding");
  addThreadsOption(command, arguments.recipe);
  declareJson(command, arguments);
}

Json changesJson(const std::vector<Change>& changes) {
  Json list = Json::array();
  for (const Change& change : changes) {
    Json json{{"kind", nameOf(change.kind)},   {"name", change.name},
              {"first", change.first},         {"second", change.second},
              {"rounding", change.isRounding}, {"text", changeText(change)}};
    if (const std::optional<ElementChanges>& elements = change.elements) {
      json["elements"] = {{"count", elements->count},
                          {"total", elements->total},
                          {"index", elements->index},
                          {"first", elements->first},
                          {"second", elements->second}};
    }
    list.push_back(std::move(json));
  }
  return list;
}

Json diffSideJson(const std::optional<DiffSide>& side) {
  if (!side) return {};
  return {{"name", side->name},
          {"op", side->op},
          {"sources", side->sources.empty() ? std::vector{side->name} : side->sources}};
}

Json gapJson(const Parting& parting, size_t entry) {
  const std::optional<TensorGap>& gap = parting.gaps.byEntry[entry];
  if (!gap) return {};
  const bool fits = gap->misfit.empty();
  return {{"first", gap->first},
          {"second", gap->second},
          {"differs", static_cast<bool>(parting.differs[entry])},
          {"largest_difference", fits ? Json(gap->difference.largest) : Json()},
          {"sqnr_db", fits ? Json(gap->difference.sqnrDb()) : Json()}};
}

Json diffJson(const FileDiff& diff, const std::optional<Parting>& parting) {
  using enum DiffStatus;
  Json json{{"same", diff.graphs.isSame()},
            {"counts", Json::object()},
            {"header", changesJson(diff.header)},
            {"ports", Json::array()},
            {"nodes", Json::array()},
            {"samples", parting ? parting->gaps.sampleCount : 0},
            {"parting", Json()}};
  for (const DiffStatus status : {Same, Rounded, Changed, Removed, Added}) {
    json["counts"][std::string(nameOf(status))] = diff.graphs.countNodes(status);
  }
  for (size_t i = 0; i < diff.graphs.entries.size(); ++i) {
    const DiffEntry& entry = diff.graphs.entries[i];
    const bool isPair = entry.first && entry.second;
    const Json item{{"status", nameOf(entry.status())},
                    {"first", diffSideJson(entry.first)},
                    {"second", diffSideJson(entry.second)},
                    {"matched_by", isPair ? Json(nameOf(entry.matchedBy)) : Json()},
                    {"differences", changesJson(entry.changes)},
                    {"tensor", parting ? gapJson(*parting, i) : Json()}};
    json[entry.either().node == NodeId::None ? "ports" : "nodes"].push_back(item);
    if (parting && parting->entry == i) json["parting"] = item;
  }
  return json;
}

std::string entryText(const DiffEntry& entry) {
  constexpr std::string_view kMarks = "=.~-+";
  const DiffSide& side = entry.either();
  std::string text =
      fmt::format("{} {} '{}'{}\n", kMarks[static_cast<size_t>(entry.status())], side.op, side.name,
                  entry.isRenamed() ? ", in the second '" + entry.second->name + "'" : "");
  for (const Change& change : entry.changes) text += "    " + changeText(change) + "\n";
  return text;
}

std::string diffText(const FileDiff& diff, const std::optional<Parting>& parting) {
  constexpr int64_t kMostRoundedListed = 5;
  const GraphDiff& graphs = diff.graphs;
  const bool listsRounded = graphs.countNodes(DiffStatus::Rounded) <= kMostRoundedListed;
  std::string text =
      fmt::format("First:  {}\nSecond: {}\n", diff.firstPath.string(), diff.secondPath.string());
  for (const Change& change : diff.header) text += "    " + changeText(change) + "\n";
  std::string list;
  int64_t renamed = 0;
  for (const DiffEntry& entry : graphs.entries) {
    const bool isPort = entry.either().node == NodeId::None;
    renamed += !isPort && entry.isRenamed() ? 1 : 0;
    if (entry.status() == DiffStatus::Same && !(isPort && entry.isRenamed())) continue;
    if (entry.status() != DiffStatus::Rounded || listsRounded || isPort) list += entryText(entry);
  }
  text += fmt::format("\n{}{}{}.\n", list, list.empty() ? "" : "\n", summaryOf(graphs));
  if (renamed > 0) text += fmt::format("Other names: {}.\n", countText(renamed, "matched node"));
  if (!listsRounded) text += "--json lists the nodes that are only rounded.\n";
  return parting ? text + partingText(diff, *parting) + "\n" : text;
}

Result<ExitStatus> runDiff(const Arguments& arguments, Outputs&, Console& console) {
  const FileDiff diff = TRY(diffFiles(arguments.input, arguments.secondInput, console.task()));
  console.notes(diff.notes);
  const Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  std::optional<Parting> parting;
  if (!recipe.samples.empty()) {
    parting = TRY(findParting(diff, {recipe.samples, {}, recipe.preprocessing, recipe.streaming},
                              recipe.rounding, console.task()));
    console.notes(parting->gaps.notes);
  }
  TRY(arguments.json ? console.printJson(diffJson(diff, parting))
                     : console.print(diffText(diff, parting)));
  return ExitStatus::Done;
}

}  // namespace

const Command kDiffCommand{"diff", "Lists what differs between two models, of any format",
                           declareDiff, runDiff};

}  // namespace lowerdeck::cli
