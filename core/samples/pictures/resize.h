#pragma once

#include <array>
#include "core/samples/pictures/picture.h"
#include "core/samples/preprocessing.h"

namespace lowerdeck {

// Gives the picture this size, with the geometry and filters of Pillow's Image.resize, ImageOps.fit
// and ImageOps.pad, which most models were trained with. Shrinking averages over the source pixels.
Picture resizePicture(const Picture& picture, int64_t width, int64_t height,
                      const Preprocessing& preprocessing);

// Where that puts a box of left, top, right and bottom. It may lie outside the result.
std::array<float, 4> resizeBox(const std::array<float, 4>& box, const Picture& picture,
                               int64_t width, int64_t height, const Preprocessing& preprocessing);

}  // namespace lowerdeck
