#pragma once

#include <string>
#include <string_view>

namespace lowerdeck {

// The orientation, 1 to 8, in the EXIF chunk of a PNG or WebP file, which Qt reads only from JPEG
// and TIFF. It is 1, upright, for any other file.
int chunkOrientation(std::string_view file);

// libtiff multiplies colours by their alpha, which turns clear pixels black, unless the file says
// that they are multiplied already. Makes a TIFF say so, and returns whether that changed it.
bool markTiffAlphaAsApplied(std::string& file);

}  // namespace lowerdeck
