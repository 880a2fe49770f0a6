#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/base/result.h"

namespace lowerdeck {

struct Picture {
  int64_t width = 0;
  int64_t height = 0;
  int64_t channels = 0;          // 1 is grey, 3 is RGB.
  std::vector<uint16_t> pixels;  // [height, width, channels], with no gaps between rows.
  int white = 255;               // 65535 for 16 bits.

  // What one step of a pixel is worth on the scale from 0 to 255.
  float level() const { return 255.0F / static_cast<float>(white); }
  Picture asRgb8() const;
};

// Whether the extension, in any case, is that of a format that readPicture decodes.
bool hasPictureExtension(const std::filesystem::path& path);

// Decodes a picture to 1 or 3 channels, upright as its EXIF data says. Alpha is dropped.
// Errors start with the path.
Result<Picture> readPicture(const std::filesystem::path& path, int64_t channels);

// The same for a mask. It has one channel if the file has greys, or a palette, whose indices it
// then holds. Any other file gives its three colours.
Result<Picture> readMask(const std::filesystem::path& path);

// "data:image/png;base64,..."
std::string pngUrlOf(const Picture& picture);

}  // namespace lowerdeck
