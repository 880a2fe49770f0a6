// The transforms of a WinogradPass, in vectors of channels: first down the columns of a tile, and
// then along its rows. Integers wrap. The points of int8 codes are within ±12,800.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// 2^kBits * a + b
template <int kBits, class V>
HWY_INLINE V plusShifted(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::MulAdd(splat<float>(1 << kBits), a, b);
  } else {
    return hn::Add(hn::ShiftLeft<kBits>(a), b);
  }
}

// b - 2^kBits * a
template <int kBits, class V>
HWY_INLINE V minusShifted(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::NegMulAdd(splat<float>(1 << kBits), a, b);
  } else {
    return hn::Sub(b, hn::ShiftLeft<kBits>(a));
  }
}

// Six neighbours become six points.
template <class V>
HWY_INLINE void spreadLine(const V (&x)[kWinogradSpan], V (&points)[kWinogradSpan]) {
  const V evenAtOne = minusShifted<2>(x[2], x[4]);
  const V oddAtOne = minusShifted<2>(x[1], x[3]);
  const V evenAtTwo = hn::Sub(x[4], x[2]);
  const V oddAtTwo = hn::Sub(x[3], x[1]);
  points[0] = plusShifted<2>(hn::Sub(x[0], x[2]), evenAtTwo);
  points[1] = hn::Add(evenAtOne, oddAtOne);
  points[2] = hn::Sub(evenAtOne, oddAtOne);
  points[3] = plusShifted<1>(oddAtTwo, evenAtTwo);
  points[4] = minusShifted<1>(oddAtTwo, evenAtTwo);
  points[5] = minusShifted<2>(oddAtTwo, hn::Sub(x[5], x[3]));
}

// Six points become four results. Integer filters leave a factor of 4 at the last point to this.
template <class V>
HWY_INLINE void gatherLine(const V (&points)[kWinogradSpan], V (&y)[kWinogradTile]) {
  const V evenAtOne = hn::Add(points[1], points[2]);
  const V oddAtOne = hn::Sub(points[1], points[2]);
  const V evenAtTwo = hn::Add(points[3], points[4]);
  const V oddAtTwo = hn::Sub(points[3], points[4]);
  y[0] = hn::Add(hn::Add(points[0], evenAtOne), evenAtTwo);
  y[1] = plusShifted<1>(oddAtTwo, oddAtOne);
  y[2] = plusShifted<2>(evenAtTwo, evenAtOne);
  y[3] =
      plusShifted<3>(oddAtTwo, hwy::IsFloat<hn::TFromV<V>>() ? hn::Add(oddAtOne, points[5])
                                                             : plusShifted<2>(points[5], oddAtOne));
}

template <class Element>
using TilePixels = std::array<std::array<const Element*, kWinogradSpan>, kWinogradSpan>;

template <class Element>
HWY_INLINE TilePixels<Element> pixelsOfTile(const WinogradPass& pass, int64_t tile,
                                            const Element* input) {
  const ImageSize image = pass.geometry.input;
  const auto [n, firstRow, firstColumn] = pass.cornerOf(tile);
  const int64_t top = firstRow - pass.geometry.rows.padBefore;
  const int64_t left = firstColumn - pass.geometry.columns.padBefore;
  const bool isInside = image.contains(top, left) &&
                        image.contains(top + kWinogradSpan - 1, left + kWinogradSpan - 1);
  const auto* padding = reinterpret_cast<const Element*>(pass.padding.data());
  TilePixels<Element> pixels;
  for (int row = 0; row < kWinogradSpan; ++row) {
    for (int column = 0; column < kWinogradSpan; ++column) {
      pixels[row][column] = isInside || image.contains(top + row, left + column)
                                ? input + image.offsetOf(n, top + row, left + column)
                                : padding;
    }
  }
  return pixels;
}

HWY_INLINE Vector<float> loadFactors(const float* values) { return load<float>(values); }
HWY_INLINE Vector<int16_t> loadFactors(const int8_t* codes) {
  return hn::PromoteTo(Tag<int16_t>(), hn::LoadU(hn::Rebind<int8_t, Tag<int16_t>>(), codes));
}

// It writes from the front to the back, so what one vector writes too much the next overwrites.
template <class Element, class Factor>
void toPointsAs(const WinogradPass& pass, int64_t first, const std::byte* input,
                std::byte* matrices) {
  const int64_t depth = pass.geometry.input.channels;
  const int64_t stride = pass.pointMatrixBytes();
  const int64_t last = pass.tileCount() - 1;
  for (int64_t tile = 0; tile < pass.batchTiles; ++tile, matrices += sizeof(Factor) * depth) {
    const TilePixels<Element> pixels =
        pixelsOfTile(pass, std::min(first + tile, last), reinterpret_cast<const Element*>(input));
    for (int64_t c = 0; c < depth; c += kVectorBytes / sizeof(Factor)) {
      Vector<Factor> columns[kWinogradSpan][kWinogradSpan];
      Vector<Factor> line[kWinogradSpan];
      for (int column = 0; column < kWinogradSpan; ++column) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = loadFactors(pixels[i][column] + c);
        spreadLine(line, columns[column]);
      }
      std::byte* to = matrices + sizeof(Factor) * c;
      for (int row = 0; row < kWinogradSpan; ++row) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = columns[i][row];
        Vector<Factor> points[kWinogradSpan];
        spreadLine(line, points);
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i, to += stride) store(points[i], to);
      }
    }
  }
}

// One vector of channels in the four pixels of a tile's row. Those outside the image repeat the
// last one inside, and are stored before it.
struct TileRow {
  const Finishing& finishing;
  const int32_t* table;
  int64_t channels;
  const PixelPlace* lastToFirst;
  std::byte* output;
};

HWY_INLINE void finishRow(const TileRow& row, const ByteEncoder&,
                          const Vector<float> (&sums)[kWinogradTile]) {
  HWY_UNROLL(4)
  for (int i = 0; i < kWinogradTile; ++i) {
    storeFirst(finishFloats(as<int32_t>(sums[3 - i]), row.table, row.finishing.bounds),
               row.channels, row.output + row.lastToFirst[i].target);
  }
}

HWY_INLINE void finishRow(const TileRow& row, const ByteEncoder& encoder,
                          Sums (&sums)[kWinogradTile]) {
  constexpr int32_t kNinth = 0x38E38E39;  // Times 9 it is 1, modulo 2^32.
  HWY_UNROLL(4)
  for (Sums& sum : sums) {
    sum = hn::Add(hn::ShiftRight<kWinogradExcessBits>(hn::Mul(sum, splat(kNinth))),
                  rowOf(row.table, RescaleRow::Start));
  }
  rescaleAll(row.finishing.rescaling.form, row.table, sums);
  storeQuarters(collected(encoder.dealt(sums[3], sums[2], sums[1], sums[0])), row.channels,
                row.lastToFirst, row.output);
}

template <class Element, class Sum>
void fromPointsAs(const WinogradPass& pass, int64_t first, const std::byte* matrices,
                  std::byte* output) {
  const ImageSize image = pass.geometry.output;
  const ByteEncoder encoder(pass.finishing.encoding);
  const int64_t stride = pass.sumMatrixBytes();
  const int64_t pixelBytes = sizeof(Element) * image.channels;
  const int64_t last = std::min(first + pass.batchTiles, pass.tileCount());
  for (int64_t tile = first; tile < last; ++tile, matrices += 4 * image.channels) {
    const auto [n, top, left] = pass.cornerOf(tile);
    const int64_t height = std::min<int64_t>(kWinogradTile, image.height - top);
    PixelPlace places[kWinogradTile];
    for (int64_t i = 0; i < kWinogradTile; ++i) {
      places[i].target = std::min(3 - i, image.width - 1 - left) * pixelBytes;
    }
    for (int64_t c = 0; c < image.channels; c += kLanes) {
      Vector<Sum> columns[kWinogradSpan][kWinogradTile];
      Vector<Sum> line[kWinogradSpan];
      for (int column = 0; column < kWinogradSpan; ++column) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) {
          line[i] = load<Sum>(matrices + (i * kWinogradSpan + column) * stride + 4 * c);
        }
        gatherLine(line, columns[column]);
      }
      TileRow row{pass.finishing, pass.finishing.rescaling.table(c / kLanes), image.channels - c,
                  places, output + sizeof(Element) * (image.offsetOf(n, top, left) + c)};
      for (int64_t y = 0; y < height; ++y, row.output += image.width * pixelBytes) {
        HWY_UNROLL(6)
        for (int i = 0; i < kWinogradSpan; ++i) line[i] = columns[i][y];
        Vector<Sum> sums[kWinogradTile];
        gatherLine(line, sums);
        finishRow(row, encoder, sums);
      }
    }
  }
}

inline void toPoints(const WinogradPass& pass, int64_t first, const std::byte* input,
                     std::byte* matrices) {
  const auto loop =
      areFloats(pass.factors) ? toPointsAs<float, float> : toPointsAs<int8_t, int16_t>;
  loop(pass, first, input, matrices);
}

inline void fromPoints(const WinogradPass& pass, int64_t first, const std::byte* matrices,
                       std::byte* output) {
  const auto loop =
      areFloats(pass.factors) ? fromPointsAs<float, float> : fromPointsAs<int8_t, int32_t>;
  loop(pass, first, matrices, output);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
