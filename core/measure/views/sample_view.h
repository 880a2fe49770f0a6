#pragma once

#include "core/measure/comparison/comparison.h"

namespace lowerdeck {

struct ViewBox {
  enum class Fate { Kept, Lost, New, True };

  std::array<float, 4> corners{};  // In the picture's pixels.
  std::string text;                // "person: 0.87, lost"
  Fate fate = Fate::Kept;
};

struct ViewPicture {
  std::string caption;
  Picture picture;  // 8-bit RGB.
  std::vector<ViewBox> boxes;
};

struct ViewRow {
  std::vector<std::string> cells;
  bool differs = false;
};

// What both models made of one sample, as its task shows that. Any part may be empty.
struct SampleView {
  std::vector<ViewPicture> pictures;
  std::vector<std::string> headings;
  std::vector<ViewRow> rows;
};

// Unless it `showsSample`, nothing in it resembles the sample: boxes and masks lie on a plain
// ground, and restored pictures, sound and the truth are left out.
Result<SampleView> viewSample(const ComparedModels& models, const SampleSet& samples,
                              const Comparison& comparison, int64_t sample, bool showsSample);

}  // namespace lowerdeck
