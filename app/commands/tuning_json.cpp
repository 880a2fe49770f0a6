#include "app/commands/json.h"
#include "core/advise/fixes/fix_effect.h"
#include "core/project/fix_json.h"

namespace lowerdeck {
namespace {

Json pointJson(const TuningPoint& point) {
  Json json{{"title", point.title}};
  json.update(scoreJson(point.score));
  json["int4_weights"] = point.mixture.int4Weights;
  json["int16_multiply_adds"] = point.mixture.int16MultiplyAdds;
  json["int16_activation_bytes"] = point.mixture.int16Bytes;
  json["float_multiply_adds"] = point.mixture.floatMultiplyAdds;
  json["estimated_time"] = point.score.footprint.time;
  return json;
}

}  // namespace

Json taskJson(const TaskResult& task) {
  Json json{{"kind", task.kind ? Json(nameOf(*task.kind)) : Json()},
            {"truth", task.hasTruth ? "labels" : "float"},
            {"metrics", Json::object()}};
  for (const TaskMetric& metric : task.metrics) {
    Json& entry =
        json["metrics"][metric.name] = {{"float", metric.inFloat}, {"converted", metric.converted}};
    if (metric.drop) entry["drop_interval"] = {metric.drop->low, metric.drop->high};
  }
  return json;
}

Json scoreJson(const Score& score) {
  Json json{{"samples", score.sampleCount},
            {"sqnr_db", score.sqnrDb},
            {"flash_bytes", score.footprint.flashBytes}};
  if (score.footprint.arena) json["arena_bytes"] = score.footprint.arena->totalBytes();
  if (score.accuracy()) json["accuracy"] = *score.accuracy();
  json["task"] = taskJson(score.task);
  for (const auto& [name, sqnrDb] : score.parts) {
    json["parts"].push_back({{"name", name}, {"sqnr_db", sqnrDb}});
  }
  return json;
}

Json tuningJson(const Tuning& tuning, const TuningGoal& goal,
                const std::optional<TuningVerdict>& verdict) {
  Json json{{"learning_samples", tuning.learningSamples},
            {"folds", tuning.folds},
            {"start", pointJson(tuning.start)},
            {"trials", Json::array()},
            {"points", Json::array()},
            {"chosen", tuning.chosen},
            {"fixes", fixesJson(appliedFixes(tuning.best().recipe))},
            {"goal_met", goal.isMetBy(tuning.best().score)},
            {"cancelled", tuning.cancelled}};
  for (const Trial& trial : tuning.trials) {
    json["trials"].push_back({{"title", trial.title},
                              {"sqnr_db", trial.sqnrDb},
                              {"gain_db", trial.gainDb},
                              {"metric", trial.metric ? Json(*trial.metric) : Json()},
                              {"accepted", trial.accepted}});
  }
  for (const TuningPoint& point : tuning.points) json["points"].push_back(pointJson(point));
  if (verdict) {
    json["judged"] = {{"before", scoreJson(verdict->before)}, {"after", scoreJson(verdict->after)}};
  }
  return json;
}

}  // namespace lowerdeck
