#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/quant/fix.h"

// The "fixes" list of a recipe file.
namespace lowerdeck {

nlohmann::ordered_json fixJson(const Fix& fix);
nlohmann::ordered_json fixesJson(std::span<const Fix> fixes);
Result<std::vector<Fix>> readFixes(const nlohmann::ordered_json& list);

}  // namespace lowerdeck
