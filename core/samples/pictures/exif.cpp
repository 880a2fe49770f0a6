#include "core/samples/pictures/exif.h"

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

// Where the first directory of a TIFF structure holds a tag's one 16-bit value; or nothing.
std::string_view tiffValueOf(std::string_view tiff, size_t tag) {
  constexpr size_t kEntryBytes = 12;
  const auto number = [&](size_t offset, size_t size) {
    return unsignedOf(partOf(tiff, offset, size), tiff.starts_with("MM"));
  };
  const size_t directory = number(4, 4);
  for (size_t index = 0; index < number(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    if (number(entry, 2) == tag) return partOf(tiff, entry + 8, 2);
  }
  return {};
}

}  // namespace

int chunkOrientation(std::string_view file) {
  constexpr size_t kOrientationTag = 0x0112;
  std::string_view tiff = exifChunk(file);
  if (tiff.starts_with("Exif")) tiff = partOf(tiff, 6, tiff.size());
  const size_t value = unsignedOf(tiffValueOf(tiff, kOrientationTag), tiff.starts_with("MM"));
  return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
}

bool markTiffAlphaAsApplied(std::string& file) {
  constexpr size_t kExtraSamplesTag = 0x0152;
  constexpr size_t kUnassociated = 2;
  constexpr char kAssociated = 1;
  const bool bigEndian = file.starts_with("MM");
  if (!bigEndian && !file.starts_with("II")) return false;
  const std::string_view value = tiffValueOf(file, kExtraSamplesTag);
  if (value.size() != 2 || unsignedOf(value, bigEndian) != kUnassociated) return false;
  file[value.data() - file.data() + (bigEndian ? 1 : 0)] = kAssociated;
  return true;
}

}  // namespace lowerdeck
