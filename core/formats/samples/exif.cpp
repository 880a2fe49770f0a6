#include "core/formats/samples/exif.h"

#include <algorithm>
#include <cstddef>

namespace lowerdeck {
namespace {

std::string_view partOf(std::string_view bytes, size_t offset, size_t size) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

size_t unsignedOf(std::string_view bytes, bool bigEndian) {
  size_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    number = number << 8 | static_cast<unsigned char>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  return number;
}

// A PNG's chunk is size, name, data and checksum. A WebP's is name, size, and data of even length.
std::string_view exifChunk(std::string_view file) {
  const bool isPng = file.starts_with("\x89PNG");
  if (!isPng && partOf(file, 8, 4) != "WEBP") return {};
  for (size_t at = isPng ? 8 : 12; at < file.size();) {
    const std::string_view name = partOf(file, isPng ? at + 4 : at, 4);
    const size_t size = unsignedOf(partOf(file, isPng ? at : at + 4, 4), isPng);
    if (name == (isPng ? "eXIf" : "EXIF")) return partOf(file, at + 8, size);
    at += 8 + size + (isPng ? 4 : size % 2);
  }
  return {};
}

}  // namespace

int chunkOrientation(std::string_view file) {
  constexpr size_t kOrientationTag = 0x0112;
  constexpr size_t kEntryBytes = 12;
  std::string_view tiff = exifChunk(file);
  if (tiff.starts_with("Exif")) tiff = partOf(tiff, 6, tiff.size());
  const auto number = [&](size_t offset, size_t size) {
    return unsignedOf(partOf(tiff, offset, size), tiff.starts_with("MM"));
  };
  const size_t directory = number(4, 4);
  for (size_t index = 0; index < number(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    const size_t value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8)
      return static_cast<int>(value);
  }
  return 1;
}

}  // namespace lowerdeck
