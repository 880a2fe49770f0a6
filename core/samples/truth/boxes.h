#pragma once

#include <array>
#include <filesystem>
#include <span>

#include "core/base/result.h"
#include "core/samples/truth/labeling.h"

namespace lowerdeck {

struct Detection {
  std::array<float, 4> corners{};  // Left, top, right and bottom.
  float score = 0;
  int64_t label = 0;
  bool isCrowd = false;  // A true box around many things, in which nothing is right or wrong.
};
using Detections = std::vector<Detection>;  // Of one picture, best first.

// What annotations say is in each picture.
struct TrueBoxes {
  std::vector<Detections> boxes;  // By sample. Their labels count the file's categories from 0.
  bool areFractions = false;      // Of the picture's width and height; otherwise pixels.
  // The ways in which a model may number those categories. Each has a label for each category.
  Labelings numberings;
};

// Both give errors that start with the path. `classNames` are the model's, or empty.
Result<TrueBoxes> readCocoBoxes(const std::filesystem::path& path,
                                std::span<const std::string> sampleNames,
                                const std::vector<std::string>& classNames);
// A file for each sample. An empty path stands for a picture without objects.
Result<TrueBoxes> readYoloBoxes(std::span<const std::filesystem::path> files);

}  // namespace lowerdeck
