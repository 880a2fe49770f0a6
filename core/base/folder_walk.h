#pragma once

#include <filesystem>

namespace lowerdeck {

// Such as .ipynb_checkpoints, and the "._photo.jpg" that macOS leaves beside each picture.
bool isHiddenName(const std::filesystem::path& name);

// Whether a walk through a user's data enters this entry. It is then a folder that is not hidden,
// can be listed, and is no link to a folder that it lies in.
bool isFolderToEnter(const std::filesystem::path& root, const std::filesystem::path& relative);

}  // namespace lowerdeck
