#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/tensor/shape.h"

namespace lowerdeck {

// One class number for each of the named samples. An .npy, or the array "labels" or "y" of an .npz,
// holds numbers or one-hot rows. Any other file is a text table, whose rows are in the samples'
// order unless a column names them. Errors start with the path.
Result<Ints> readLabels(const std::filesystem::path& path,
                        std::span<const std::string> sampleNames);

}  // namespace lowerdeck
