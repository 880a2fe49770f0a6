#include "core/base/staging.h"

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <utility>

#include "core/base/open_file.h"

namespace lowerdeck {
namespace {

constexpr std::string_view kStagingPrefix = ".lowerdeck-staging-";

Failure cannotWrite(const std::filesystem::path& target, const std::error_code& error) {
  return fail("{}: cannot write it: {}.", target.string(), error.message());
}

// A folder's owner locks it before it writes there, and the lock ends with the owner.
void removeAbandonedFolders(const std::filesystem::path& parent) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix) ||
        is_empty(entry.path(), ignored))
      continue;
    if (const auto lock = os::tryLockFolder(entry.path())) remove_all(entry.path(), ignored);
  }
}

bool writeAndSync(const std::filesystem::path& path, const FileContents& contents) {
  const os::FileHandle file = os::openFile(path, "wb");
  const auto write = [&](std::string_view piece) {
    return piece.empty() || fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size();
  };
  return file && contents.forEachPiece(write) && fflush(file.get()) == 0 &&
         os::syncToDisk(file.get());
}

}  // namespace

Staging::~Staging() {
  std::error_code ignored;
  for (const auto& [parent, folder] : folders_) remove_all(folder.path, ignored);
  for (const std::filesystem::path& folder : made_) {
    if (is_directory(symlink_status(folder, ignored))) remove(folder, ignored);
  }
}

Result<void> Staging::makeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  for (auto above = absolute(folder, error); !exists(above, error) && !error;) {
    made_.push_back(std::exchange(above, above.parent_path()));
  }
  create_directories(folder, error);
  if (error) return fail("{}: cannot make the folder: {}.", folder.string(), error.message());
  return {};
}

Result<std::filesystem::path> Staging::write(const std::filesystem::path& target,
                                             const FileContents& contents) {
  std::error_code error;
  const std::filesystem::path resolved = weakly_canonical(absolute(target, error), error);
  if (error) return cannotWrite(target, error);
  if (const auto old = status(resolved, error); exists(old) && !is_regular_file(old)) {
    return fail("{}: cannot write it: it exists and is not a file.", target.string());
  }
  const std::filesystem::path parent = resolved.parent_path();
  if (!folders_.contains(parent)) {
    removeAbandonedFolders(parent);
    const auto folder = os::makePrivateFolder(parent / kStagingPrefix);
    if (!folder) return systemFailure(target, "write it");
    folders_[parent] = {*folder, os::tryLockFolder(*folder)};
  }
  std::erase_if(files_, [&](const File& file) { return file.resolved == resolved; });
  const File& file =
      files_.emplace_back(File{target, resolved, folders_[parent].path / target.filename()});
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

// No system call renames several files. So a process that outlives us and our group does it.
void Staging::renameInOwnProcess() const {
  os::runPastOwnDeath([this] {
    std::error_code error;
    for (const File& file : files_) {
      if (exists(file.staged, error)) rename(file.staged, file.resolved, error);
      if (error) return;
    }
  });
}

const Staging::File* Staging::firstRemaining() const {
  std::error_code ignored;
  const auto found =
      std::ranges::find_if(files_, [&](const File& file) { return exists(file.staged, ignored); });
  return found == files_.end() ? nullptr : &*found;
}

Result<void> Staging::commit() {
  const auto backupOf = [](const File& file) { return file.staged.string() + "~old"; };
  std::vector<bool> isNew;
  for (const File& file : files_) {
    std::error_code error;
    const auto old = status(file.resolved, error);
    isNew.push_back(!exists(old));
    if (isNew.back()) continue;
    permissions(file.staged, old.permissions(), error);
    if (error) return cannotWrite(file.target, error);
    if (files_.size() > 1) create_hard_link(file.resolved, backupOf(file), error);
    if (error) copy_file(file.resolved, backupOf(file), error);  // FAT has no hard links.
    if (error) return cannotWrite(file.target, error);
  }
  // That process may be killed too, so it is started again for as long as it gets further.
  const File* remaining = nullptr;
  while (files_.size() > 1 && std::exchange(remaining, firstRemaining()) != firstRemaining()) {
    if (remaining) renameInOwnProcess();
  }
  while ((remaining = firstRemaining()) != nullptr) {
    std::error_code error;
    rename(remaining->staged, remaining->resolved, error);
    if (!error) continue;
    std::error_code ignored;
    for (size_t i = 0; &files_[i] != remaining; ++i) {
      if (isNew[i]) remove(files_[i].resolved, ignored);
      std::filesystem::rename(backupOf(files_[i]), files_[i].resolved, ignored);
    }
    return cannotWrite(remaining->target, error);
  }
  made_.clear();
  return {};
}

}  // namespace lowerdeck
