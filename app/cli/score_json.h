#pragma once

#include "app/cli/console.h"
#include "core/advise/fixes/score.h"

namespace lowerdeck::cli {

inline Json taskJson(const TaskResult& task) {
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

inline Json scoreJson(const Score& score) {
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

}  // namespace lowerdeck::cli
