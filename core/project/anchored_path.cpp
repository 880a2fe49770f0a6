#include "core/project/anchored_path.h"

namespace lowerdeck {

Result<std::filesystem::path> anchoredPath(const std::filesystem::path& path) try {
  const std::filesystem::path full = absolute(path);
  return (weakly_canonical(full.parent_path()) / full.filename()).lexically_normal();
} catch (const std::filesystem::filesystem_error& error) {
  return fail("{}: {}.", path.string(), error.code().message());
}

}  // namespace lowerdeck
