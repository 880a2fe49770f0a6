#pragma once

#include "core/samples/sample_files.h"
#include "core/samples/truth/boxes.h"

namespace lowerdeck {

// The form in which an output is held against the truth.
struct OutputForm {
  int64_t size = 0;    // Of all its numbers.
  int64_t height = 0;  // These three are 0 unless it is a picture or a mask.
  int64_t width = 0;
  int64_t channels = 0;
  bool isMask = false;
};

// What an output should be. A picture is channel-last, on the scale from 0 to 255.
struct TrueOutput {
  std::vector<float> numbers;
  bool isPicture = false;
};

// What the labels of a source say about each of its samples. It holds one of these kinds.
struct Truth {
  static Result<Truth> read(const SampleFiles& samples);

  // In the pixels of the model's input. Nothing if the truth is of another kind.
  Result<std::optional<Detections>> boxesOf(const SampleFiles& samples, int64_t index) const;
  Result<std::optional<TrueOutput>> outputOf(const SampleFiles& samples, int64_t index,
                                             const OutputForm& form) const;

  std::vector<std::string> classNames;  // From a file of their own.
  Labelings labelings;                  // Of the samples, or with boxes of their categories.
  std::shared_ptr<const TrueBoxes> boxes;

  // A file that is paired with a sample's.
  struct Pair {
    std::filesystem::path path;
    StoredArray numbers;  // Unless it is a picture.
  };
  std::shared_ptr<const std::vector<Pair>> pairs;  // By sample, or one for all.
};

}  // namespace lowerdeck
