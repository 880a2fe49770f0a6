#include "core/base/process.h"

#include <cerrno>

#include "core/base/open_file.h"

namespace lowerdeck {

Result<std::optional<int>> runProgram(const std::vector<std::string>& words, const Task& task) {
  const std::optional<int> status = os::runToEnd(words, task.stop);
  if (!status && errno != ENOENT) return systemFailure(words[0], "start");
  TRY(task.report(words[0]));
  return status;
}

Result<std::shared_ptr<const std::filesystem::path>> temporaryFolder() {
  std::error_code ignored;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(ignored);
  const std::optional<std::filesystem::path> made = os::makePrivateFolder(parent / "lowerdeck-");
  if (!made) return systemFailure("the temporary folder (TMPDIR)", "make a folder in it");
  return std::shared_ptr<const std::filesystem::path>(
      new std::filesystem::path(*made), [](const std::filesystem::path* folder) {
        std::error_code unreported;
        std::filesystem::remove_all(*folder, unreported);
        delete folder;
      });
}

}  // namespace lowerdeck
