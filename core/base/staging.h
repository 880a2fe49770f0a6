#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/file_contents.h"

namespace lowerdeck {

// A hidden folder beside an export's files, where they are written and verified under their own
// names before they replace anything. It is removed again; after a kill, by the next export to the
// same folder.
class Staging {
 public:
  Staging() = default;
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Writes what is to become `target`, and gives its temporary path. Errors start with the target.
  Result<std::filesystem::path> write(const std::filesystem::path& target,
                                      const FileContents& contents);
  // The same result, with an error that speaks of the targets instead of the temporary files.
  Result<void> inTermsOfTargets(Result<void> result) const;
  // Renames the files, in the order in which they were added. They keep the old ones' permissions.
  Result<void> commit();

 private:
  struct File {
    std::filesystem::path target;    // As the user gave it.
    std::filesystem::path resolved;  // Through a symbolic link, the file and not the link.
    std::filesystem::path staged;
  };

  std::filesystem::path folder_;
  int lock_ = -1;  // Of the folder, which tells others that it is in use.
  std::vector<File> files_;
};

}  // namespace lowerdeck
