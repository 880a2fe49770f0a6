#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/base/result.h"
#include "core/samples/truth/labeling.h"

namespace lowerdeck {

// A class for each of the named samples. An .npy, or the array "labels" or "y" of an .npz, holds
// numbers or one-hot rows. Any other file is a text table of numbers or names, whose rows are in
// the samples' order unless a column names or numbers them. `classCount` is the model's, or 0.
// Errors start with the path.
Result<Labelings> readLabels(const std::filesystem::path& path,
                             std::span<const std::string> sampleNames, int64_t classCount);

}  // namespace lowerdeck
