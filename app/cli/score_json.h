#pragma once

#include "app/cli/console.h"
#include "core/advise/fixes/score.h"

namespace lowerdeck::cli {

inline Json scoreJson(const Score& score) {
  Json json{{"samples", score.sampleCount},
            {"sqnr_db", score.sqnrDb},
            {"flash_bytes", score.footprint.flashBytes}};
  if (score.footprint.arena) json["arena_bytes"] = score.footprint.arena->totalBytes();
  if (score.accuracy) json["accuracy"] = *score.accuracy;
  for (const auto& [name, sqnrDb] : score.parts) {
    json["parts"].push_back({{"name", name}, {"sqnr_db", sqnrDb}});
  }
  return json;
}

}  // namespace lowerdeck::cli
