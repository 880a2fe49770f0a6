#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

struct PictureFolder {
  std::vector<std::string> names;       // Relative to the folder, with "/"; sorted, never empty.
  std::vector<std::string> classNames;  // Sorted. Empty unless the pictures are in class folders.
  Ints labels;                          // Likewise; one for each picture.
  std::vector<std::string> notes;
};

// Finds the pictures at any depth. The folders at the top are the classes.
Result<PictureFolder> listPictures(const std::filesystem::path& folder, const Task& task);

// Whether sorted names differ only in numbers that are not in order: "10.png" before "2.png".
bool areNumberedOutOfOrder(const std::vector<std::string>& names);

}  // namespace lowerdeck
