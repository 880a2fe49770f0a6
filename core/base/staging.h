#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/file_contents.h"

namespace lowerdeck {

// Hidden folders beside a command's files, where they are written and verified under their own
// names before they replace anything. They are removed again; after a kill, by the next export to
// the same folder.
class Staging {
 public:
  Staging() = default;
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Makes a folder and those above it. Without a commit they are removed again.
  Result<void> makeFolder(const std::filesystem::path& folder);
  // Writes what is to become `target`, and gives its temporary path. Errors start with the target.
  Result<std::filesystem::path> write(const std::filesystem::path& target,
                                      const FileContents& contents);
  // The same result, with an error that speaks of the targets instead of the temporary files.
  Result<void> inTermsOfTargets(Result<void> result) const;
  // Gives all files their names, or none, even if this process is killed meanwhile. They keep the
  // old ones' permissions.
  Result<void> commit();

 private:
  struct File {
    std::filesystem::path target;    // As the user gave it.
    std::filesystem::path resolved;  // Through a symbolic link, the file and not the link.
    std::filesystem::path staged;
  };
  struct Folder {
    std::filesystem::path path;
    std::shared_ptr<void> lock;  // Tells others that it is in use.
  };

  void renameInOwnProcess() const;
  const File* firstRemaining() const;

  std::map<std::filesystem::path, Folder> folders_;  // By the folder that holds each.
  std::vector<std::filesystem::path> made_;          // Innermost first.
  std::vector<File> files_;
};

}  // namespace lowerdeck
