#include "core/project/staging.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace lowerdeck {
namespace {

Failure cannotWrite(const std::filesystem::path& target, const std::error_code& error) {
  return fail("{}: cannot write it: {}.", target.string(), error.message());
}

}  // namespace

Staging::~Staging() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

Result<std::filesystem::path> Staging::write(const std::filesystem::path& target,
                                             const FileContents& contents) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(target, error);
  if (error) return cannotWrite(target, error);
  if (const auto old = status(resolved, error); exists(old) && !is_regular_file(old)) {
    return fail("{}: cannot write it: it exists and is not a file.", target.string());
  }
  if (folder_.empty()) {
    std::string name = (resolved.parent_path() / ".lowerdeck-XXXXXX").string();
    if (!mkdtemp(name.data())) return cannotWrite(target, {errno, std::generic_category()});
    folder_ = name;
  }
  const File& file = files_.emplace_back(File{target, resolved, folder_ / target.filename()});
  TRY(inTermsOfTargets(writeFileAtomically(file.staged, contents)));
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
