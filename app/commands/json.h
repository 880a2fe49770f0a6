#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "core/advise/report/report.h"
#include "core/advise/tuning/verdict.h"
#include "core/backend/placement.h"

// What --json prints, and what Python is given.
namespace lowerdeck {

using Json = nlohmann::ordered_json;

// Names in a model need not be UTF-8.
inline std::string jsonText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json modelJson(const Graph& graph, const std::optional<Placement>& placement);
Json boardFaultsJson(const Graph& graph);

using Checks = std::vector<StepCheck>;  // One for each step.
Checks withoutChecking(const Timeline& timeline);
Json stepsJson(const Conversion& conversion, const Checks& checks);

Json comparisonJson(const Report& report);

Json taskJson(const TaskResult& task);
Json scoreJson(const Score& score);
Json tuningJson(const Tuning& tuning, const TuningGoal& goal,
                const std::optional<TuningVerdict>& verdict);

}  // namespace lowerdeck
