#pragma once

#include <cstdint>

namespace lowerdeck::kernels {

// NHWC
struct ImageSize {
  int64_t batch = 1;
  int64_t height = 1;
  int64_t width = 1;
  int64_t channels = 1;

  // Where a pixel's first channel is.
  int64_t offsetOf(int64_t n, int64_t y, int64_t x) const {
    return ((n * height + y) * width + x) * channels;
  }
  bool contains(int64_t y, int64_t x) const { return y >= 0 && y < height && x >= 0 && x < width; }
};

// How a window slides along one axis.
struct Slide {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;

  int64_t at(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - padBefore;
  }
};

// A window that slides over an image.
struct Geometry {
  ImageSize input;
  ImageSize output;
  Slide rows;
  Slide columns;

  int64_t taps() const { return rows.taps * columns.taps; }
};

// Calls visit(n, y, x) in storage order.
template <class Visit>
void forEachPixel(const ImageSize& image, const Visit& visit) {
  for (int64_t n = 0; n < image.batch; ++n) {
    for (int64_t y = 0; y < image.height; ++y) {
      for (int64_t x = 0; x < image.width; ++x) visit(n, y, x);
    }
  }
}

// Calls visit(tap, offset of its pixel) for the taps of the window at (y, x) that fall in `image`.
template <class Visit>
void forEachTap(const Geometry& geometry, const ImageSize& image, int64_t n, int64_t y, int64_t x,
                const Visit& visit) {
  for (int64_t row = 0; row < geometry.rows.taps; ++row) {
    for (int64_t column = 0; column < geometry.columns.taps; ++column) {
      const int64_t tapY = geometry.rows.at(y, row);
      const int64_t tapX = geometry.columns.at(x, column);
      if (!image.contains(tapY, tapX)) continue;
      visit(row * geometry.columns.taps + column, image.offsetOf(n, tapY, tapX));
    }
  }
}

}  // namespace lowerdeck::kernels
