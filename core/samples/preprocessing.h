#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/tensor/tensor_type.h"

namespace lowerdeck {

// How a picture gets the input's size.
enum class Resize {
  Stretch,    // Each axis on its own.
  Crop,       // Keeps the aspect, fills the input, and cuts both ends off the longer axis.
  Letterbox,  // Keeps the aspect, fits the input, and pads both ends of the shorter axis.
};

// The first three are Pillow's. OpenCV's bilinear does not average when it shrinks.
enum class Interpolation { Bilinear, Nearest, Bicubic, OpenCv };

// Pictures become (pixel - mean) / std, with pixels in 0..255. Arrays are taken as they are.
struct Preprocessing {
  // One value, or one for each channel in the model's order, which is after `bgr`. Both are empty
  // until the user has said what the model takes.
  std::vector<double> mean;
  std::vector<double> std;
  bool bgr = false;
  Resize resize = Resize::Stretch;
  Interpolation interpolation = Interpolation::Bilinear;
  int padValue = 0;      // The pixel value around a letterbox.
  int shorterSide = 0;   // If not 0, a crop is cut from the picture at this size.
  bool trusted = false;  // It stands, whatever the model shows.

  bool isStated() const { return !mean.empty() || !std.empty(); }
  double meanAt(size_t channel) const { return mean.empty() ? 0 : mean[channel % mean.size()]; }
  double stdAt(size_t channel) const { return std.empty() ? 1 : std[channel % std.size()]; }
  bool keepsPixels() const;  // The mean is 0 and the std 1.
  // "mean 127.5 and std 127.5"
  std::string text() const;
  bool operator==(const Preprocessing&) const = default;
};

// A mean and a std that many models were trained with.
struct Normalization {
  std::string name;         // "signed"
  std::string description;  // "−1 to 1"
  std::vector<double> mean;
  std::vector<double> std;
  bool bgr = false;  // If not, the channel order is left as it is.

  Preprocessing appliedTo(Preprocessing preprocessing) const;
};
// The first leaves pixels as they are.
std::span<const Normalization> normalizations();

// How well the values that pictures can have fill a quantized input's range, from 0 to 1: what the
// two ranges share, over what they span together.
double rangeOverlap(const Preprocessing& preprocessing, const TensorType& input);

}  // namespace lowerdeck
