#include "core/base/folder_walk.h"

namespace lowerdeck {

bool isHiddenName(const std::filesystem::path& name) {
  return name.string().starts_with('.') || name == "__MACOSX";
}

bool isFolderToEnter(const std::filesystem::path& root, const std::filesystem::path& relative) {
  std::error_code error;
  const std::filesystem::directory_iterator listing(root / relative, error);
  if (error || isHiddenName(relative.filename())) return false;
  for (std::filesystem::path above = relative; !above.empty();) {
    above = above.parent_path();
    if (equivalent(root / above, root / relative)) return false;
  }
  return true;
}

}  // namespace lowerdeck
