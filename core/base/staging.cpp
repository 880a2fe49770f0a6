#include "core/base/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "core/base/open_file.h"

namespace lowerdeck {
namespace {

constexpr std::string_view kStagingName = ".lowerdeck-staging-XXXXXX";

Failure cannotWrite(const std::filesystem::path& target, const std::error_code& error) {
  return fail("{}: cannot write it: {}.", target.string(), error.message());
}

// A folder's owner locks it before it writes there, and the lock ends with the owner.
void removeAbandonedFolders(const std::filesystem::path& parent) {
  const std::string_view prefix = kStagingName.substr(0, kStagingName.find('X'));
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const int folder = open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) continue;
    if (!is_empty(entry.path(), ignored) && flock(folder, LOCK_EX | LOCK_NB) == 0) {
      remove_all(entry.path(), ignored);
    }
    close(folder);
  }
}

bool writeAndSync(const std::filesystem::path& path, const FileContents& contents) {
  const FileHandle file(fopen(path.c_str(), "wb"), fclose);
  const auto write = [&](std::string_view piece) {
    return piece.empty() || fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size();
  };
  return file && contents.forEachPiece(write) && fflush(file.get()) == 0 &&
         fsync(fileno(file.get())) == 0;
}

}  // namespace

Staging::~Staging() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
  if (lock_ >= 0) close(lock_);
}

Result<std::filesystem::path> Staging::write(const std::filesystem::path& target,
                                             const FileContents& contents) {
  std::error_code error;
  const std::filesystem::path resolved = weakly_canonical(absolute(target, error), error);
  if (error) return cannotWrite(target, error);
  if (const auto old = status(resolved, error); exists(old) && !is_regular_file(old)) {
    return fail("{}: cannot write it: it exists and is not a file.", target.string());
  }
  if (folder_.empty()) {
    removeAbandonedFolders(resolved.parent_path());
    std::string name = (resolved.parent_path() / kStagingName).string();
    if (!mkdtemp(name.data())) return systemFailure(target, "write it");
    folder_ = name;
    lock_ = open(name.c_str(), O_RDONLY | O_CLOEXEC);
    flock(lock_, LOCK_EX);
  }
  const File& file = files_.emplace_back(File{target, resolved, folder_ / target.filename()});
  if (!writeAndSync(file.staged, contents)) return systemFailure(target, "write it");
  return file.staged;
}

Result<void> Staging::inTermsOfTargets(Result<void> result) const {
  if (result) return result;
  std::string& message = result.error().message;
  for (const File& file : files_) {
    if (const size_t at = message.find(file.staged.string()); at != std::string::npos) {
      message.replace(at, file.staged.string().size(), file.target.string());
    }
  }
  return result;
}

Result<void> Staging::commit() {
  for (const File& file : files_) {
    std::error_code error;
    if (const auto old = status(file.resolved, error); exists(old)) {
      permissions(file.staged, old.permissions(), error);
      if (error) return cannotWrite(file.target, error);
    }
    rename(file.staged, file.resolved, error);
    if (error) return cannotWrite(file.target, error);
  }
  return {};
}

}  // namespace lowerdeck
