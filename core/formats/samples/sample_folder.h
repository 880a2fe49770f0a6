#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

struct SampleFolder {
  enum class Kind { Pictures, Arrays };  // Arrays: .npy, .npz or ONNX's test_data_set folders.

  Kind kind = Kind::Pictures;
  std::vector<std::string> names;       // Relative to the folder, with "/"; sorted, never empty.
  std::vector<std::string> classNames;  // Sorted. Empty unless the files are in class folders.
  Ints labels;                          // Likewise; one for each name.
  std::vector<std::string> notes;
};

// Finds samples at any depth: those of the preferred kind, or of the other if there are none. The
// folders at the top are the classes. `labelFile` is no sample, even if it is an array.
Result<SampleFolder> listSamples(const std::filesystem::path& folder, SampleFolder::Kind preferred,
                                 const std::filesystem::path& labelFile, const Task& task);

// Whether sorted names differ only in numbers that are not in order: "10.png" before "2.png".
bool areNumberedOutOfOrder(const std::vector<std::string>& names);

}  // namespace lowerdeck
