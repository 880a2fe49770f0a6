#include "core/samples/pictures/picture.h"

#include <QBuffer>
#include <QImage>
#include <QImageReader>
#include <QLoggingCategory>
#include <QTransform>
#include <algorithm>
#include <array>
#include <mutex>

#include <cmath>
#include "core/base/files.h"
#include "core/samples/extension.h"
#include "core/samples/pictures/exif.h"

namespace lowerdeck {
namespace {

constexpr std::array<std::string_view, 12> kPictureExtensions{".png", ".jpg",  ".jpeg", ".jfif",
                                                              ".bmp", ".webp", ".tif",  ".tiff",
                                                              ".gif", ".ppm",  ".pgm",  ".pbm"};

// Qt's own limit would refuse the photographs of a 48-megapixel camera.
constexpr int kDecodedMegabytesLimit = 1024;

// ITU-R 601 luma, in 16-bit fixed point.
uint16_t lumaOf(uint32_t red, uint32_t green, uint32_t blue) {
  return static_cast<uint16_t>((red * 19595 + green * 38470 + blue * 7471 + 0x8000) >> 16);
}

// EXIF's orientations 2 to 8: mirrored, half a turn, flipped, and those four transposed.
QImage upright(const QImage& image, int orientation) {
  const int turn = (orientation - 1) % 4;
  const QImage turned = orientation > 4 ? image.transformed(QTransform(0, 1, 1, 0, 0, 0)) : image;
  return turned.mirrored(turn == 1 || turn == 2, turn >= 2);
}

// Qt fills in the missing rows of such a file with grey. Each segment before the pixels starts
// with a marker and its length; one may hold a thumbnail, with an end marker of its own.
bool isCutShortJpeg(std::string_view file) {
  if (!file.starts_with("\xFF\xD8")) return false;
  const auto byteAt = [&](size_t at) -> size_t { return static_cast<uint8_t>(file[at]); };
  size_t at = 2;
  while (at + 4 <= file.size() && byteAt(at) == 0xFF && byteAt(at + 1) != 0xDA) {
    at += byteAt(at + 1) == 0xFF ? 1 : 2 + byteAt(at + 2) * 256 + byteAt(at + 3);
  }
  return file.find("\xFF\xD9", at) == file.npos;
}

template <class Level>
Result<Picture> pictureOf(const QImage& image, int64_t channels) {
  const QImage rgba =
      image.convertToFormat(sizeof(Level) == 1 ? QImage::Format_RGBA8888 : QImage::Format_RGBA64);
  if (rgba.isNull()) return fail("the picture does not fit in memory.");
  Picture picture{rgba.width(), rgba.height(), channels, {}, std::numeric_limits<Level>::max()};
  picture.pixels.resize(picture.width * picture.height * channels);
  uint16_t* out = picture.pixels.data();
  for (int y = 0; y < rgba.height(); ++y) {
    const auto* pixel = reinterpret_cast<const Level*>(rgba.constScanLine(y));
    for (int x = 0; x < rgba.width(); ++x, pixel += 4) {
      if (channels == 1) {
        *out++ = lumaOf(pixel[0], pixel[1], pixel[2]);
      } else {
        out = std::copy_n(pixel, 3, out);
      }
    }
  }
  return picture;
}

Result<Picture> pictureInFullDepth(const QImage& image, int64_t channels) {
  const bool isDeep = image.depth() > 32 || image.format() == QImage::Format_Grayscale16;
  return isDeep ? pictureOf<uint16_t>(image, channels) : pictureOf<uint8_t>(image, channels);
}

Result<QImage> decodeUpright(const std::filesystem::path& path) {
  static std::once_flag once;
  std::call_once(once, [] {
    QImageReader::setAllocationLimit(kDecodedMegabytesLimit);
    // libpng's remarks on colour profiles name no file, and the profiles are not used.
    QLoggingCategory::setFilterRules("qt.gui.imageio*=false");
  });

  std::string contents = TRY(readFile(path));
  const bool feignsAppliedAlpha = markTiffAlphaAsApplied(contents);
  if (isCutShortJpeg(contents)) {
    return fail("{}: the picture is cut short. Replace or remove the file.", path.string());
  }
  QByteArray bytes = QByteArray::fromRawData(contents.data(), std::ssize(contents));
  QBuffer buffer(&bytes);
  QImageReader reader(&buffer);
  reader.setAutoTransform(true);
  QImage image = reader.read();
  if (image.isNull()) {
    return fail("{}: cannot decode the picture: {}. Replace or remove the file.", path.string(),
                reader.errorString().toStdString());
  }
  if (feignsAppliedAlpha && image.hasAlphaChannel()) {
    image.reinterpretAsFormat(image.depth() == 64 ? QImage::Format_RGBA64 : QImage::Format_ARGB32);
  }
  return upright(image, chunkOrientation(contents));
}

}  // namespace

Picture Picture::asRgb8() const {
  Picture rgb{width, height, 3};
  for (const uint16_t pixel : pixels) {
    rgb.pixels.insert(rgb.pixels.end(), 3 / channels,
                      static_cast<uint16_t>(std::lround(static_cast<float>(pixel) * level())));
  }
  return rgb;
}

bool hasPictureExtension(const std::filesystem::path& path) {
  return std::ranges::count(kPictureExtensions, extensionOf(path)) > 0;
}

Result<Picture> readPicture(const std::filesystem::path& path, int64_t channels) {
  CHECK(channels == 1 || channels == 3);
  return pictureInFullDepth(TRY(decodeUpright(path)), channels).context("{}", path.string());
}

Result<Picture> readMask(const std::filesystem::path& path) {
  QImage image = TRY(decodeUpright(path));
  if (!image.allGray()) {
    for (int index = 0; index < image.colorCount(); ++index)
      image.setColor(index, qRgb(index, index, index));
  }
  return pictureInFullDepth(image, image.allGray() ? 1 : 3).context("{}", path.string());
}

std::string pngUrlOf(const Picture& picture) {
  const Picture rgb = picture.asRgb8();
  const std::vector<uint8_t> bytes(rgb.pixels.begin(), rgb.pixels.end());
  QBuffer file;
  QImage(bytes.data(), static_cast<int>(rgb.width), static_cast<int>(rgb.height), 3 * rgb.width,
         QImage::Format_RGB888)
      .save(&file, "PNG");
  return "data:image/png;base64," + file.data().toBase64().toStdString();
}

}  // namespace lowerdeck
