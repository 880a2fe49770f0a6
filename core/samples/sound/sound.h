#pragma once

#include <filesystem>
#include <vector>

#include "core/base/result.h"

namespace lowerdeck {

// One channel, from -1 to 1.
struct Sound {
  int64_t rate = 0;  // In hertz.
  std::vector<float> values;

  // Silence follows the end.
  std::vector<float> part(int64_t first, int64_t length) const;
};

// Whether the extension, in any case, is that of WAV or FLAC.
bool hasSoundExtension(const std::filesystem::path& path);

// The mean of the file's channels. A `rate` of 0 keeps the file's. Errors start with the path.
Result<Sound> readSound(const std::filesystem::path& path, int64_t rate);

}  // namespace lowerdeck
