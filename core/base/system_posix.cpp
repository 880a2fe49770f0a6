#ifndef _WIN32

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/base/system.h"

extern "C" char** environ;

namespace lowerdeck::os {

FileHandle openFile(const std::filesystem::path& path, const char* mode) {
  return {fopen(path.c_str(), mode), fclose};
}

FileHandle temporaryFile() {
  std::error_code ignored;
  std::string name = std::filesystem::temp_directory_path(ignored) / "lowerdeck-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0) return {nullptr, fclose};
  unlink(name.c_str());
  return {fdopen(file, "w+b"), fclose};
}

int64_t readAt(FILE* file, size_t offset, std::span<std::byte> buffer) {
  return pread(fileno(file), buffer.data(), buffer.size(), static_cast<off_t>(offset));
}

std::optional<SharedBytes> mapFile(FILE* file, size_t size) {
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (address == MAP_FAILED) return std::nullopt;
  return SharedBytes{std::shared_ptr<void>(address, [size](void* start) { munmap(start, size); }),
                     {static_cast<const std::byte*>(address), size}};
}

FileStamp stampOf(FILE* file) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) return {};
#ifdef __APPLE__
  const timespec written = status.st_mtimespec;
#else
  const timespec written = status.st_mtim;
#endif
  return {status.st_size, {written.tv_sec, written.tv_nsec}};
}

bool syncToDisk(FILE* file) { return fsync(fileno(file)) == 0; }

bool isTerminal(FILE* file) { return isatty(fileno(file)) != 0; }

bool mayWrite(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }

void allowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::optional<std::filesystem::path> makePrivateFolder(const std::filesystem::path& prefix) {
  std::string name = prefix.string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return std::nullopt;
  return name;
}

std::shared_ptr<void> tryLockFolder(const std::filesystem::path& folder) {
  const int handle = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (handle < 0) return nullptr;
  std::shared_ptr<void> lock(new int(handle), [](const int* held) {
    close(*held);
    delete held;
  });
  return flock(handle, LOCK_EX | LOCK_NB) == 0 ? lock : nullptr;
}

bool setVariable(const char* name, const char* value) { return setenv(name, value, 1) == 0; }

std::optional<int> runToEnd(std::vector<std::string> words, const std::stop_token& stop) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  errno = error;
  if (error != 0) return std::nullopt;

  // The child stays unreaped, and so keeps its id, for as long as it may be killed.
  siginfo_t ending{};
  {
    const std::stop_callback cancel(stop, [child] { kill(child, SIGKILL); });
    while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  }
  waitpid(child, nullptr, 0);
  return ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
}

void runPastOwnDeath(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child < 0) return work();
  if (child == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    setsid();
    work();
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace lowerdeck::os

#endif
