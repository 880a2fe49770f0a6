#pragma once

#include <vector>

namespace lowerdeck {

// How a picture gets the input's size.
enum class Resize {
  Stretch,    // Each axis on its own.
  Crop,       // Keeps the aspect, fills the input, and cuts both ends off the longer axis.
  Letterbox,  // Keeps the aspect, fits the input, and pads both ends of the shorter axis.
};

enum class Interpolation { Bilinear, Nearest, Bicubic };

// Pictures become (pixel - mean) / std, with pixels in 0..255. Arrays are taken as they are.
struct Preprocessing {
  // One value, or one for each channel in the model's order, which is after `bgr`.
  std::vector<double> mean{0};
  std::vector<double> std{1};
  bool bgr = false;
  Resize resize = Resize::Stretch;
  Interpolation interpolation = Interpolation::Bilinear;
  int padValue = 0;  // The pixel value around a letterbox.

  bool operator==(const Preprocessing&) const = default;
};

}  // namespace lowerdeck
