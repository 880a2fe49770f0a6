#pragma once

#include <filesystem>

#include "core/base/result.h"

namespace lowerdeck {

// The file that a model names for its weights. A model from a stranger must not pull the user's
// other files into an export, so it must lie in the model's folder.
Result<std::filesystem::path> dataFileOf(const std::filesystem::path& model,
                                         const std::string& location);

}  // namespace lowerdeck
