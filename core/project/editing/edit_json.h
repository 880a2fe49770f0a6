#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "core/base/result.h"
#include "core/edit/edit.h"

// The "edits" list of a recipe file. Paths in it are relative to `folder`.
namespace lowerdeck {

inline constexpr const char* kEditKindKey = "edit";

// With an empty `folder`, paths are absolute.
Result<nlohmann::ordered_json> editJson(const Edit& edit, const std::filesystem::path& folder);

Result<Edit> readEdit(const nlohmann::ordered_json& object, const std::filesystem::path& folder);
Result<std::vector<Edit>> readEdits(const nlohmann::ordered_json& list,
                                    const std::filesystem::path& folder);

}  // namespace lowerdeck
