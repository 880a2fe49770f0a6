#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/task.h"

namespace lowerdeck {

// Runs a program from the PATH, without a shell, and discards what it prints. Gives its exit
// status, or nothing if there is no such program. Cancelling the task ends it.
Result<std::optional<int>> runProgram(const std::vector<std::string>& words, const Task& task);

// An empty folder that only this user can read. It is removed along with the last pointer.
Result<std::shared_ptr<const std::filesystem::path>> temporaryFolder();

}  // namespace lowerdeck
