#include "core/base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/base/open_file.h"

namespace lowerdeck {

Result<std::optional<int>> runProgram(std::vector<std::string> words, const Task& task) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  errno = posix_spawnp(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  const int error = errno;
  posix_spawn_file_actions_destroy(&streams);
  if (error == ENOENT) return std::optional<int>();
  if (error != 0) return systemFailure(words[0], "start");

  // The child stays unreaped, and so keeps its id, for as long as it may be killed.
  siginfo_t ending{};
  {
    const std::stop_callback cancel(task.stop, [child] { kill(child, SIGKILL); });
    while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
  }
  waitpid(child, nullptr, 0);
  TRY(task.report(words[0]));
  return std::optional(ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status);
}

Result<std::shared_ptr<const std::filesystem::path>> temporaryFolder() {
  std::error_code ignored;
  std::string name = std::filesystem::temp_directory_path(ignored) / "lowerdeck-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return systemFailure(name, "create");
  return std::shared_ptr<const std::filesystem::path>(
      new std::filesystem::path(name), [](const std::filesystem::path* folder) {
        std::error_code unreported;
        std::filesystem::remove_all(*folder, unreported);
        delete folder;
      });
}

}  // namespace lowerdeck
