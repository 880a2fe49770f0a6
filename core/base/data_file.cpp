#include "core/base/data_file.h"

namespace lowerdeck {

Result<std::filesystem::path> dataFileOf(const std::filesystem::path& model,
                                         const std::string& location) try {
  const std::filesystem::path relative = std::filesystem::path(location).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
    return fail("its external data '{}' is not in the model's folder.", location);
  std::filesystem::path data = model.parent_path() / relative;
  const std::filesystem::path file = weakly_canonical(absolute(data));
  const std::filesystem::path folder = weakly_canonical(absolute(model).parent_path());
  // A download cache links the model and its data into one folder.
  if (*file.lexically_relative(folder).begin() != ".." ||
      file.parent_path() == weakly_canonical(absolute(model)).parent_path())
    return data;
  return fail(
      "its external data: {} is a link to {}, outside the model's folder. If that file is the "
      "model's, copy it there.",
      data.string(), file.string());
} catch (const std::filesystem::filesystem_error& error) {
  return fail("its external data '{}': {}.", location, error.code().message());
}

}  // namespace lowerdeck
