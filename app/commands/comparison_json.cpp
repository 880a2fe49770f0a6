#include "app/commands/json.h"
#include "core/advise/findings/remedies.h"
#include "core/advise/report/accuracy.h"
#include "core/backends/backends.h"
#include "core/project/fix_json.h"

namespace lowerdeck {
namespace {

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

Json perSampleJson(const Evaluation& evaluation) {
  Json list = Json::array();
  for (const SampleScore& score : evaluation.comparison.scores) {
    list.push_back({{"sample", evaluation.samples.name(std::ssize(list))},
                    {"score", score.score},
                    {"sqnr_db", score.sqnrDb}});
  }
  return list;
}

Json estimateJson(const ArenaEstimate& arena, const Graph& graph) {
  Json json{{"bytes", arena.totalBytes()},
            {"planned_bytes", arena.plannedBytes},
            {"persistent_bytes", arena.persistentBytes},
            {"operators", Json::array()},
            {"peak_tensors", Json::array()}};
  for (const ArenaMoment& moment : arena.moments) {
    json["operators"].push_back(
        {{"name", graph.node(moment.node).name}, {"live_bytes", moment.liveBytes}});
  }
  for (const ArenaTensor& tensor : arena.atPeak)
    json["peak_tensors"].push_back({{"name", nameInArena(graph, tensor)}, {"bytes", tensor.bytes}});
  return json;
}

Json arenaJson(const ArenaEstimate& arena, const Graph& graph) {
  const Backend& backend = backendOf(graph);
  Json json = estimateJson(arena, graph);
  json["reserve_bytes"] = backend.arenaToReserve(graph);
  for (const BoardKernelsInfo& build : std::span(kBoardKernels).subspan(1))
    json["boards"][build.name] = estimateJson(backend.estimateArena(graph, build.kernels), graph);
  return json;
}

Json velaJson(const VelaFigures& figures) {
  return {{"configuration", figures.configuration},
          {"sram_bytes", figures.sramBytes},
          {"dram_bytes", figures.dramBytes},
          {"flash_bytes", figures.flashBytes},
          {"cycles", figures.cycles}};
}

Json accuracyJson(const Comparison& comparison) {
  const std::optional<AccuracyEstimates> accuracy = estimateAccuracy(comparison);
  Json json{{"samples", accuracy ? Json(accuracy->sampleCount) : Json()}};
  for (const auto& [name, member] : {std::pair("float", &AccuracyEstimates::floatTop1),
                                     std::pair("converted", &AccuracyEstimates::convertedTop1),
                                     std::pair("drop", &AccuracyEstimates::drop)}) {
    const Estimate estimate = accuracy.value_or(AccuracyEstimates()).*member;
    json[name] = accuracy ? Json(estimate.value) : Json();
    json[std::string(name) + "_interval"] = accuracy ? Json{estimate.low, estimate.high} : Json();
  }
  return json;
}

Json offersJson(const std::vector<Offer>& offers) {
  Json list = Json::array();
  for (const Offer& offer : offers) {
    const auto& [fix, effect] = offer;
    Json json = fixJson(effect && *effect ? (*effect)->fix : fix);
    if (effect && *effect) {
      json["before"] = scoreJson((*effect)->before);
      json["after"] = scoreJson((*effect)->after);
    } else if (effect) {
      json["refusal"] = effect->error().message;
    }
    json["recommended"] = &offer == recommendedOf(offers);
    list.push_back(std::move(json));
  }
  return list;
}

Json findingJson(const Finding& finding, const std::vector<Offer>& offers) {
  return {{"cause", nameOf(finding.cause)},
          {"sources", finding.sources},
          {"channels", finding.channels},
          {"layer", finding.layer},
          {"input", finding.input.empty() ? Json() : Json(finding.input)},
          {"samples", finding.samples},
          {"text", finding.text},
          {"error_share", finding.blame.share},
          {"error_share_range", {finding.blame.low, finding.blame.high}},
          {"error_share_certain", finding.blame.isCertain()},
          {"axis", finding.axis},
          {"harm", nameOf(finding.harm)},
          {"error_removed", finding.blame.removed},
          {"error_alone", finding.blame.alone},
          {"fixes", offersJson(offers)}};
}

}  // namespace

Json comparisonJson(const Report& report) {
  const auto& [conversion, evaluation, footprint, findings, offers, gates, vela] = report;
  const Comparison& comparison = evaluation.comparison;
  const Graph& graph = conversion.timeline.result();
  Json json{{"samples", comparison.sampleCount},
            {"reference", comparison.againstDequantized ? "dequantized" : "source"},
            {"flash_bytes", footprint.flashBytes},
            {"arena", footprint.arena ? arenaJson(*footprint.arena, graph) : Json()},
            {"vela", vela ? velaJson(*vela) : Json()},
            {"outputs", Json::array()},
            {"accuracy", accuracyJson(comparison)},
            {"agreement", comparison.answers.empty() ? Json() : Json(agreementOf(comparison))},
            {"changed", changedJson(evaluation)},
            {"task", taskJson(comparison.task)},
            {"per_sample", perSampleJson(evaluation)},
            {"layers", Json::array()},
            {"findings", Json::array()},
            {"findings_samples", findings.sampleCount},
            {"gates", Json::array()}};
  json["task"]["guessed"] = comparison.isTaskGuessed;
  json["task"]["harm"] = nameOf(comparison.harm());
  for (const OutputComparison& output : comparison.outputs) {
    Json parts = Json::array();
    for (const PartComparison& part : output.parts) {
      parts.push_back({{"name", part.name},
                       {"axis", part.part.axis},
                       {"indices", part.part.indices},
                       {"sqnr_db", part.sqnrDb},
                       {"largest_difference", part.largestDifference}});
    }
    json["outputs"].push_back({{"name", output.name},
                               {"sqnr_db", output.sqnrDb},
                               {"largest_difference", output.largestDifference},
                               {"parts", parts}});
  }
  for (const LayerComparison& layer : comparison.layers) {
    json["layers"].push_back({{"name", layer.name},
                              {"sources", layer.sources},
                              {"local_sqnr_db", layer.localSqnrDb},
                              {"accumulated_sqnr_db", layer.accumulatedSqnrDb}});
  }
  for (size_t i = 0; i < findings.list.size(); ++i) {
    json["findings"].push_back(findingJson(findings.list[i], offers[i]));
  }
  for (const GateResult& gate : gates) {
    json["gates"].push_back({{"name", gate.name},
                             {"limit", gate.limit},
                             {"value", gate.value},
                             {"passed", gate.passed}});
  }
  return json;
}

}  // namespace lowerdeck
