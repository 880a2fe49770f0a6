// The transforms of a WinogradPass, in vectors of channels: first down the columns of a tile, and
// then along its rows.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

using Reals = Vector<float>;

// Six neighbours become six points.
HWY_INLINE void spreadLine(const Reals (&x)[kWinogradSpan], Reals (&points)[kWinogradSpan]) {
  const Reals two = splat(2.0F);
  const Reals four = splat(4.0F);
  const Reals evenAtOne = hn::NegMulAdd(four, x[2], x[4]);
  const Reals oddAtOne = hn::NegMulAdd(four, x[1], x[3]);
  const Reals evenAtTwo = hn::Sub(x[4], x[2]);
  const Reals oddAtTwo = hn::Sub(x[3], x[1]);
  points[0] = hn::MulAdd(four, hn::Sub(x[0], x[2]), evenAtTwo);
  points[1] = hn::Add(evenAtOne, oddAtOne);
  points[2] = hn::Sub(evenAtOne, oddAtOne);
  points[3] = hn::MulAdd(two, oddAtTwo, evenAtTwo);
  points[4] = hn::NegMulAdd(two, oddAtTwo, evenAtTwo);
  points[5] = hn::NegMulAdd(four, oddAtTwo, hn::Sub(x[5], x[3]));
}

// Six points become four results.
HWY_INLINE void gatherLine(const Reals (&points)[kWinogradSpan], Reals (&y)[kWinogradTile]) {
  const Reals evenAtOne = hn::Add(points[1], points[2]);
  const Reals oddAtOne = hn::Sub(points[1], points[2]);
  const Reals evenAtTwo = hn::Add(points[3], points[4]);
  const Reals oddAtTwo = hn::Sub(points[3], points[4]);
  y[0] = hn::Add(hn::Add(points[0], evenAtOne), evenAtTwo);
  y[1] = hn::MulAdd(splat(2.0F), oddAtTwo, oddAtOne);
  y[2] = hn::MulAdd(splat(4.0F), evenAtTwo, evenAtOne);
  y[3] = hn::MulAdd(splat(8.0F), oddAtTwo, hn::Add(oddAtOne, points[5]));
}

// It writes from the front to the back, so what one vector writes too much the next overwrites.
inline void toPoints(const WinogradPass& pass, int64_t first, const std::byte* input,
                     std::byte* matrices) {
  const ImageSize image = pass.geometry.input;
  const int64_t stride = pass.matrixBytes(image.channels);
  for (int64_t tile = 0; tile < pass.batchTiles; ++tile, matrices += 4 * image.channels) {
    const auto [n, top, left] = pass.cornerOf(std::min(first + tile, pass.tileCount() - 1));
    const float* pixels[kWinogradSpan][kWinogradSpan];
    for (int row = 0; row < kWinogradSpan; ++row) {
      for (int column = 0; column < kWinogradSpan; ++column) {
        const int64_t y = pass.geometry.rows.at(top, row);
        const int64_t x = pass.geometry.columns.at(left, column);
        pixels[row][column] = image.contains(y, x)
                                  ? reinterpret_cast<const float*>(input) + image.offsetOf(n, y, x)
                                  : pass.zeros.data();
      }
    }
    for (int64_t c = 0; c < image.channels; c += kLanes) {
      Reals columns[kWinogradSpan][kWinogradSpan];
      Reals line[kWinogradSpan];
      for (int column = 0; column < kWinogradSpan; ++column) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = load<float>(pixels[i][column] + c);
        spreadLine(line, columns[column]);
      }
      std::byte* to = matrices + 4 * c;
      for (int row = 0; row < kWinogradSpan; ++row) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = columns[i][row];
        Reals points[kWinogradSpan];
        spreadLine(line, points);
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i, to += stride) store(points[i], to);
      }
    }
  }
}

inline void fromPoints(const WinogradPass& pass, int64_t first, const std::byte* matrices,
                       std::byte* output) {
  const ImageSize image = pass.geometry.output;
  const Bounds bounds = pass.bounds;
  const int64_t stride = pass.matrixBytes(image.channels);
  const int64_t last = std::min(first + pass.batchTiles, pass.tileCount());
  for (int64_t tile = first; tile < last; ++tile, matrices += 4 * image.channels) {
    const auto [n, top, left] = pass.cornerOf(tile);
    const int64_t height = std::min<int64_t>(kWinogradTile, image.height - top);
    const int64_t width = image.width - left;
    for (int64_t c = 0; c < image.channels; c += kLanes) {
      Reals columns[kWinogradSpan][kWinogradTile];
      Reals line[kWinogradSpan];
      for (int column = 0; column < kWinogradSpan; ++column) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) {
          line[i] = load<float>(matrices + (i * kWinogradSpan + column) * stride + 4 * c);
        }
        gatherLine(line, columns[column]);
      }
      for (int64_t row = 0; row < height; ++row) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = columns[i][row];
        Reals sums[kWinogradTile];
        gatherLine(line, sums);
        HWY_UNROLL(4)
        for (int i = 0; i < kWinogradTile; ++i) {
          if (i >= width) continue;
          storeFirst(finishFloats(as<int32_t>(sums[i]), pass.bias.data() + c, bounds),
                     image.channels - c, output + 4 * (image.offsetOf(n, top + row, left + i) + c));
        }
      }
    }
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
