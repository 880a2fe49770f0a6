#include "core/samples/pictures/picture_layout.h"

#include <algorithm>
#include <cmath>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/samples/pictures/resize.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

bool isGreyOrRgb(int64_t channels) { return channels == 1 || channels == 3; }

}  // namespace

Result<PictureLayout> PictureLayout::of(const InputSlot& slot, ModelFormat format) {
  PictureLayout layout;
  layout.element_ = slot.type.realElement();
  layout.permutation_ = slot.permutation;
  Shape& shape = layout.sourceShape_ = slot.sourceShape;
  if (shape.size() == 4 && shape[0] == kFreeDim) shape[0] = 1;
  if (!slot.type.ranked || !isStatic(shape)) {
    return fail(
        "input '{}' has no fixed size for pictures. Convert the model with {}, or give it an .npy "
        "or .npz.",
        slot.name, optionText("input-shape", slot.name + "=..."));
  }
  const Shape full = shape.size() == 3 ? paddedToRank(shape, 4) : shape;
  if (full.size() != 4 || full[0] != 1 || elementCount(full) == 0 ||
      !(isGreyOrRgb(full[1]) || isGreyOrRgb(full[3]))) {
    return fail("input '{}' is {}, not one picture of 1 or 3 channels. Give it an .npy or .npz.",
                slot.name, shapeText(shape));
  }
  layout.channelsLast_ =
      isGreyOrRgb(full[3]) && (!isGreyOrRgb(full[1]) || format == ModelFormat::Tflite);
  const Shape nchw = layout.channelsLast_ ? permuted(full, toChannelsFirst(4)) : full;
  layout.channels_ = nchw[1];
  layout.height_ = nchw[2];
  layout.width_ = nchw[3];
  return layout;
}

Result<void> PictureLayout::check(const Preprocessing& preprocessing) const {
  for (const auto& [name, count] : {std::pair("mean", std::ssize(preprocessing.mean)),
                                    std::pair("std", std::ssize(preprocessing.std))}) {
    if (count <= 1 || count == channels_) continue;
    return fail("the {} has {} for an input of {}. Give one value, or one for each channel.", name,
                countText(count, "value"), countText(channels_, "channel"));
  }
  return {};
}

Result<Picture> PictureLayout::read(const std::filesystem::path& path,
                                    const Preprocessing& preprocessing) const {
  return resizePicture(TRY(readPicture(path, channels_)), width_, height_, preprocessing);
}

Tensor PictureLayout::toTensor(const Picture& picture, const Preprocessing& preprocessing) const {
  Tensor tensor(ElementType::Float32, sourceShape_);
  const std::span<float> out = tensor.mutableData<float>();
  const float level = element_ == ElementType::UInt16 ? 1 : picture.level();
  const bool isWhole = !isFloat(element_);
  for (int64_t channel = 0; channel < channels_; ++channel) {
    const int64_t from = preprocessing.bgr ? channels_ - 1 - channel : channel;
    const auto mean = static_cast<float>(preprocessing.meanAt(channel));
    const auto deviation = static_cast<float>(preprocessing.stdAt(channel));
    for (int64_t pixel = 0; pixel < height_ * width_; ++pixel) {
      const float value = static_cast<float>(picture.pixels[pixel * channels_ + from]) * level;
      out[offsetOf(pixel, channel)] = ((isWhole ? std::round(value) : value) - mean) / deviation;
    }
  }
  return transpose(tensor, permutation_);
}

Picture PictureLayout::toPicture(const Tensor& sample) const {
  const std::vector<float> values = transpose(sample, inverseOf(permutation_)).toFloats();
  const Summary range = summarize(values);
  Picture picture{width_, height_, channels_};
  for (int64_t pixel = 0; pixel < height_ * width_; ++pixel) {
    for (int64_t channel = 0; channel < channels_; ++channel) {
      const float share = (values[offsetOf(pixel, channel)] - range.min) / (range.max - range.min);
      picture.pixels.push_back(std::isfinite(share) ? std::lround(share * 255) : 0);
    }
  }
  return picture;
}

}  // namespace lowerdeck
