#pragma once

#include "core/samples/input_slot.h"
#include "core/samples/pictures/picture.h"
#include "core/samples/preprocessing.h"

namespace lowerdeck {

// How an input holds one picture: NCHW or NHWC, with or without the N.
class PictureLayout {
 public:
  // An input that could be either is taken to be in the order that is usual for `format`.
  static Result<PictureLayout> of(const InputSlot& slot, ModelFormat format);

  // Whether there is a mean and a std for each channel.
  Result<void> check(const Preprocessing& preprocessing) const;

  // Reads a file and gives it the input's size and channels.
  Result<Picture> read(const std::filesystem::path& path, const Preprocessing& preprocessing) const;

  // Float32 in the port's axis order, from what read() gave.
  Tensor toTensor(const Picture& picture, const Preprocessing& preprocessing) const;

  // Shows a sample in the port's axis order, with its extremes as black and white.
  Picture toPicture(const Tensor& sample) const;

  int64_t height() const { return height_; }
  int64_t width() const { return width_; }

 private:
  int64_t offsetOf(int64_t pixel, int64_t channel) const {
    return channelsLast_ ? pixel * channels_ + channel : channel * height_ * width_ + pixel;
  }

  ElementType element_ = ElementType::Float32;  // Of the numbers that the input stands for.
  Shape sourceShape_;
  Permutation permutation_;
  bool channelsLast_ = false;
  int64_t channels_ = 0;
  int64_t height_ = 0;
  int64_t width_ = 0;
};

}  // namespace lowerdeck
