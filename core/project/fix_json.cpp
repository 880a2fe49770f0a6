#include "core/project/fix_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/project/choices.h"
#include "core/project/recipe_json.h"

namespace lowerdeck {
namespace {

Result<FixKind> readFixKind(const RecipeJson& entry) {
  if (!entry.is_object()) return fail("{} is not an object with a \"fix\" key.", entry.dump());
  if (!entry.contains("fix")) return missingKey(entry, "fix");
  std::vector<std::string> known;
  for (size_t i = 0; i < kFixNames.size(); ++i) {
    const auto kind = static_cast<FixKind>(i);
    if (kind == FixKind::SetTypes) continue;  // Those stand under "layers".
    if (entry["fix"] == spellingOf(kind)) return kind;
    known.push_back(spellingOf(kind));
  }
  return fail(
      "{} is not known; choose one of {}.{}", entry["fix"].dump(), listText(known),
      suggestionFor(entry["fix"].is_string() ? entry["fix"].get<std::string>() : "", known, '"'));
}

Result<RealRange> readFixLimits(const RecipeJson& value) {
  if (value.is_array() && value.size() == 2 && std::ranges::all_of(value, &RecipeJson::is_number)) {
    const RealRange limits{value[0].get<float>(), value[1].get<float>()};
    if (limits.min < limits.max && std::isfinite(limits.max - limits.min)) return limits;
  }
  return fail("{} is not a lower and a higher number, such as [-2, 6].", value.dump());
}

Result<void> readFixKey(const std::string& key, const RecipeJson& value, Fix& fix) {
  if (key == "layers") {
    if (!value.is_array() || value.empty() || !std::ranges::all_of(value, &RecipeJson::is_string)) {
      return fail("{} is not a list of names. Leave the key out for every layer.", value.dump());
    }
    fix.layers = value.get<std::vector<std::string>>();
  } else if (key == "mul" && fix.kind == FixKind::Equalize) {
    if (!value.is_boolean()) return fail("{} is not true or false.", value.dump());
    fix.mul = value.get<bool>();
  } else if (key == "limits" && fix.kind == FixKind::SearchRange) {
    fix.limits = TRY(readFixLimits(value));
  } else if (key != "fix") {
    std::vector<std::string> known{"layers"};
    if (fix.kind == FixKind::Equalize) known.emplace_back("mul");
    if (fix.kind == FixKind::SearchRange) known.emplace_back("limits");
    return fail("{} has no such key.{}", spellingOf(fix.kind), suggestionFor(key, known, '"'));
  }
  return {};
}

Result<Fix> readFix(const RecipeJson& entry) {
  Fix fix{.kind = TRY(readFixKind(entry))};
  for (const auto& item : entry.items()) {
    TRY(readFixKey(item.key(), item.value(), fix).context("\"{}\"", item.key()));
  }
  const bool isSearch = fix.kind == FixKind::SearchRange;
  if (fix.layers.empty() && (isSearch || fix.kind == FixKind::SplitOutput)) {
    return fail("{} needs \"layers\".", spellingOf(fix.kind));
  }
  if (isSearch && !fix.limits) return fail("search-range needs the \"limits\" that were found.");
  return fix;
}

}  // namespace

RecipeJson fixJson(const Fix& fix) {
  RecipeJson json{{"fix", spellingOf(fix.kind)}};
  if (!fix.layers.empty()) json["layers"] = fix.layers;
  if (fix.kind == FixKind::Equalize) json["mul"] = fix.mul;
  if (fix.limits) json["limits"] = {fix.limits->min, fix.limits->max};
  if (fix.weights) json["weights"] = spellingOf(*fix.weights);
  if (fix.activations) json["activations"] = spellingOf(*fix.activations);
  return json;
}

RecipeJson fixesJson(std::span<const Fix> fixes) {
  RecipeJson list = RecipeJson::array();
  for (const Fix& fix : fixes) list.push_back(fixJson(fix));
  return list;
}

Result<std::vector<Fix>> readFixes(const RecipeJson& list) {
  if (!list.is_array()) return fail("{} is not a list.", list.dump());
  std::vector<Fix> fixes;
  fixes.reserve(list.size());
  for (const RecipeJson& entry : list) {
    Fix fix = TRY(readFix(entry).context("entry {}", fixes.size() + 1));
    fixes.push_back(std::move(fix));
  }
  return fixes;
}

}  // namespace lowerdeck
