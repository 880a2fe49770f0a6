// Carries out a DepthwisePass that has a `side`, half a block at a time. Each row of the input is
// interleaved once for all the output rows that see it, and rows of padding are passed over.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

template <int kSide, int kStride, int kRows>
class SquareWindows {
 public:
  // For the output rows from `y` on, of one image.
  HWY_INLINE SquareWindows(const DepthwisePass& pass, int64_t y)
      : pass_(pass),
        rowBytes_(pass.rowStep / kStride),
        rowSize_(pass.output.width * pass.output.channels) {
    for (int i = 0; i < kInputRows; ++i) {
      const int64_t row = pass.rows.at(y, i);
      if (row >= 0 && row < pass.inputHeight) realRows_ |= 1U << i;
    }
    std::copy_n(pass.tapOffsets.begin(), kSide, columns_);
  }

  // The last half of a row spills into the next row, so they go from the last to the first.
  HWY_INLINE void compute(const std::byte* staged, int8_t* output) const {
    const Rescaling& rescaling = pass_.finishing.rescaling;
    const RescaleForm form = rescaling.form;
    const int64_t stride = rescaling.stride;
    const int32_t* firstTable = rescaling.table(0);
    const int32_t* weights = pass_.weights.data();
    const ByteEncoder encoder(pass_.finishing.encoding);
    const int64_t period = 2 * pass_.period;
    int64_t half = (rowSize_ - 1) / kHalfSize;
    for (int64_t kind = half % period; half >= 0; --half, kind = (kind == 0 ? period : kind) - 1) {
      const int32_t* tables = firstTable + 2 * kind * stride;
      Sums sums[2][kRows];
      HWY_UNROLL(4)
      for (int row = 0; row < kRows; ++row) {
        sums[0][row] = rowOf(tables, RescaleRow::Start);
        sums[1][row] = rowOf(tables + stride, RescaleRow::Start);
      }
      addRows(staged + half * kVectorBytes,
              weights + (kind >> 1) * kSide * kUnitsAcross * kBlockSize + (kind & 1) * kHalfSize,
              sums);
      rescaleAllQuickly(form, tables, sums[0]);
      rescaleAllQuickly(form, tables + stride, sums[1]);
      storeRows(encoder, sums, output + half * kHalfSize);
    }
  }

 private:
  static constexpr int kInputRows = (kRows - 1) * kStride + kSide;
  static constexpr int kUnitsAcross = (kSide + 1) / 2;
  static constexpr int64_t kHalfSize = kBlockSize / 2;

  HWY_INLINE void addRows(const std::byte* inputs, const int32_t* weights,
                          Sums (&sums)[2][kRows]) const {
    HWY_UNROLL(16)
    for (int i = 0; i < kInputRows; ++i, inputs += rowBytes_) {
      if ((realRows_ & (1U << i)) == 0) continue;
      HWY_UNROLL(3)
      for (int unit = 0; unit < kUnitsAcross; ++unit) {
        Sums pairs[2];
        interleave<int16_t>(load<int16_t>(inputs + columns_[2 * unit]),
                            load<int16_t>(inputs + columns_[std::min(2 * unit + 1, kSide - 1)]),
                            pairs[0], pairs[1]);
        HWY_UNROLL(4)
        for (int row = 0; row < kRows; ++row) {
          const int tap = i - row * kStride;
          if (tap < 0 || tap >= kSide) continue;
          const int32_t* own = weights + (tap * kUnitsAcross + unit) * kBlockSize;
          HWY_UNROLL(2)
          for (int v = 0; v < 2; ++v) {
            sums[v][row] = multiplyAdd<Factors::Pairs>(pairs[v], hn::Load(kSums, own + v * kLanes),
                                                       sums[v][row]);
          }
        }
      }
    }
  }

  HWY_INLINE void storeRows(const ByteEncoder& encoder, const Sums (&steps)[2][kRows],
                            int8_t* output) const {
    const hn::Half<Tag<int8_t>> half;
    HWY_UNROLL(2)
    for (int row = 0; row < kRows; row += 2) {
      const int next = std::min(row + 1, kRows - 1);
      const auto codes = encoder.clamped(
          hn::OrderedDemote2To(Tag<int8_t>(), encoder.narrowed(steps[0][row], steps[1][row]),
                               encoder.narrowed(steps[0][next], steps[1][next])));
      store(hn::LowerHalf(half, codes), output + row * rowSize_);
      if (next > row) store(hn::UpperHalf(half, codes), output + next * rowSize_);
    }
  }

  const DepthwisePass& pass_;
  int64_t rowBytes_;
  int64_t rowSize_;
  uint32_t realRows_ = 0;  // A bit for each input row.
  size_t columns_[kSide] = {};
};

// As many groups of kRows rows as fit from `y` on, and then smaller ones.
template <int kSide, int kStride, int kRows = 4>
void squareRows(const DepthwisePass& pass, int64_t y, const std::byte* staged, int8_t* output) {
  for (; y + kRows <= pass.output.height; y += kRows) {
    SquareWindows<kSide, kStride, kRows>(pass, y).compute(staged + y * pass.rowStep,
                                                          output + pass.output.offsetOf(0, y, 0));
  }
  if constexpr (kRows > 1) squareRows<kSide, kStride, kRows / 2>(pass, y, staged, output);
}

inline void depthwise(const DepthwisePass& pass, const std::byte* staged, std::byte* output) {
  if (pass.side == 0 || pass.finishing.rescaling.form == RescaleForm::General) {
    return anyDepthwise(pass, staged, output);
  }
  const auto loop = pass.rows.stride == 1 ? (pass.side == 3 ? squareRows<3, 1> : squareRows<5, 1>)
                                          : (pass.side == 3 ? squareRows<3, 2> : squareRows<5, 2>);
  for (int64_t n = 0; n < pass.output.batch; ++n) {
    loop(pass, 0, staged + n * pass.imageBytes,
         reinterpret_cast<int8_t*>(output) + pass.output.offsetOf(n, 0, 0));
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
