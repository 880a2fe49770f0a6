#pragma once

#include <string_view>

namespace lowerdeck {

// The orientation, 1 to 8, in the EXIF chunk of a PNG or WebP file, which Qt reads only from JPEG
// and TIFF. It is 1, upright, for any other file.
int chunkOrientation(std::string_view file);

}  // namespace lowerdeck
