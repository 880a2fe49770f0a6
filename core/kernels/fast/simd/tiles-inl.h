// Carries out a ProductPass in tiles that fit the registers: a few pixels by a panel of a few
// vectors of channels. Each step spreads one unit of each pixel over a vector.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

inline constexpr int kTileRows = HWY_REGISTERS / 4;
inline constexpr int kPanelVectors = HWY_REGISTERS == 32 ? 3 : 2;
// So many pixels meet one panel after the other, while their input is in the cache.
inline constexpr int64_t kPixelsAtOnce = 128;

// The channels of a pass that one tile covers.
struct Panel {
  const ProductPass& pass;
  const std::byte* staged;
  std::byte* output;  // Of its first channel.
  const int32_t* weights;
  int64_t firstVector;
  int64_t channels;

  const int32_t* table(int64_t vector) const {
    return pass.finishing.rescaling.table(firstVector + vector);
  }
};

// Large weights come from memory, so the tiles take turns to fetch a vector of the next panel's.
template <Factors kFactors, size_t kVectors, size_t kRows>
HWY_INLINE void addUnits(const Panel& panel, const PixelPlace* pixels, int64_t first, int64_t last,
                         Sums (&sums)[kVectors][kRows]) {
  const size_t turn = (pixels - panel.pass.pixels->data()) / kRows % kVectors;
  const size_t ahead = (panel.pass.unitOffsets.size() * kVectors + turn) * kLanes;
  const std::byte* windows[kRows];
  HWY_UNROLL(8)
  for (size_t row = 0; row < kRows; ++row) windows[row] = panel.staged + pixels[row].source;
  const uint32_t* offsets = panel.pass.unitOffsets.data();
  const int32_t* next = panel.weights + first * kVectors * kLanes;
  HWY_UNROLL(1)
  for (int64_t unit = first; unit < last; ++unit, next += kVectors * kLanes) {
    __builtin_prefetch(next + ahead, 0, 2);
    Sums weights[kVectors];
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) weights[v] = hn::Load(kSums, next + v * kLanes);
    HWY_UNROLL(8)
    for (size_t row = 0; row < kRows; ++row) {
      int32_t bits = 0;
      hwy::CopyBytes<4>(windows[row] + offsets[unit], &bits);
      const Sums inputs = splat(bits);
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) {
        sums[v][row] = multiplyAdd<kFactors>(inputs, weights[v], sums[v][row]);
      }
    }
  }
}

template <size_t kVectors, size_t kRows>
HWY_INLINE void startSums(const Panel& panel, bool fromTable, Sums (&sums)[kVectors][kRows]) {
  HWY_UNROLL(4)
  for (size_t v = 0; v < kVectors; ++v) {
    const Sums start = fromTable ? rowOf(panel.table(v), RescaleRow::Start) : hn::Zero(kSums);
    HWY_UNROLL(8)
    for (Sums& sum : sums[v]) sum = start;
  }
}

template <class V>
HWY_INLINE void storeFirst(V vector, int64_t count, std::byte* to) {
  if (count >= kLanes) return store(vector, to);
  hn::StoreN(vector, hn::DFromV<V>(), reinterpret_cast<hn::TFromV<V>*>(to), count);
}

// Each quarter of `codes` belongs to one of four pixels.
HWY_INLINE void storeQuarters(Vector<int8_t> codes, int64_t count, const PixelPlace* pixels,
                              std::byte* output) {
  const hn::Half<Tag<int8_t>> half;
  const LaneTag<int8_t> quarter;
  const auto lower = hn::LowerHalf(half, codes);
  const auto upper = hn::UpperHalf(half, codes);
  storeFirst(hn::LowerHalf(quarter, lower), count, output + pixels[0].target);
  storeFirst(hn::UpperHalf(quarter, lower), count, output + pixels[1].target);
  storeFirst(hn::LowerHalf(quarter, upper), count, output + pixels[2].target);
  storeFirst(hn::UpperHalf(quarter, upper), count, output + pixels[3].target);
}

// The usual case, 8-bit codes and a quick form, never leaves the registers.
template <Factors kFactors, size_t kVectors>
HWY_NOINLINE void tilesInRegisters(const Panel panel, const PixelPlace* pixels, int64_t count) {
  const Finishing& finishing = panel.pass.finishing;
  const RescaleForm form = finishing.rescaling.form;
  const ByteEncoder encoder(finishing.encoding);
  const int64_t units = std::ssize(panel.pass.unitOffsets);
  for (const PixelPlace* end = pixels + count; pixels < end; pixels += kTileRows) {
    Sums sums[kVectors][kTileRows];
    startSums(panel, true, sums);
    addUnits<kFactors>(panel, pixels, 0, units, sums);
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      Sums(&steps)[kTileRows] = sums[v];
      rescaleAllQuickly(form, panel.table(v), steps);
      const int64_t channels = v + 1 < kVectors ? kLanes : panel.channels - v * kLanes;
      HWY_UNROLL(2)
      for (int row = 0; row < kTileRows; row += 4) {
        const auto codes =
            encoder.dealt(steps[row], steps[row + 1], steps[row + 2], steps[row + 3]);
        storeQuarters(collected(codes), channels, pixels + row, panel.output + v * kLanes);
      }
    }
  }
}

template <Factors kFactors, size_t kVectors, int kRows>
HWY_NOINLINE void floatTiles(const Panel panel, const PixelPlace* pixels, int64_t count) {
  const int32_t* biases = panel.table(0);
  const int64_t units = std::ssize(panel.pass.unitOffsets);
  for (const PixelPlace* end = pixels + count; pixels < end; pixels += kRows) {
    Sums sums[kVectors][kRows];
    startSums(panel, false, sums);
    addUnits<kFactors>(panel, pixels, 0, units, sums);
    const Bounds bounds = panel.pass.finishing.bounds;  // Only now are there registers for them.
    HWY_UNROLL(8)
    for (int row = 0; row < kRows; ++row) {
      std::byte* pixel = panel.output + pixels[row].target;
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) {
        const int64_t channels = v + 1 < kVectors ? kLanes : panel.channels - v * kLanes;
        storeFirst(finishFloats(sums[v][row], biases + v * kLanes, bounds), channels,
                   pixel + v * kVectorBytes);
      }
    }
  }
}

// Leaves [run][vector][row][lane] in `spilled`.
template <Factors kFactors, size_t kVectors, size_t kRows>
HWY_NOINLINE void spillTile(const Panel& panel, const PixelPlace* pixels, int32_t* spilled) {
  const int64_t runs = panel.pass.runs;
  for (int64_t run = 0; run < runs; ++run) {
    Sums sums[kVectors][kRows];
    startSums(panel, !areFloats(kFactors), sums);
    const int64_t last =
        run + 1 < runs ? (run + 1) * kUnitsPerRun : std::ssize(panel.pass.unitOffsets);
    addUnits<kFactors>(panel, pixels, run * kUnitsPerRun, last, sums);
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      HWY_UNROLL(8)
      for (size_t row = 0; row < kRows; ++row, spilled += kLanes) store(sums[v][row], spilled);
    }
  }
}

// The runs of one vector of sums are `runStride` apart.
HWY_INLINE Sums rescaleSpilled(RescaleForm form, const int32_t* table, const int32_t* spilled,
                               int64_t runs, int64_t runStride) {
  if (runs == 1) {
    Sums sums[1] = {load<int32_t>(spilled)};
    rescaleAll(form, table, sums);
    return sums[0];
  }
  WideProducts products(table);
  for (int64_t run = 0; run < runs; ++run) products.add(load<int32_t>(spilled + run * runStride));
  return products.shifted();
}

template <class Element>
HWY_NOINLINE void finishSpilled(const Panel panel, const PixelPlace* pixels, int64_t rows,
                                const int32_t* spilled) {
  const Finishing& finishing = panel.pass.finishing;
  const LaneEncoder encoder(finishing.encoding);
  const RescaleForm form = finishing.rescaling.form;
  const int64_t runs = panel.pass.runs;
  const int64_t vectors = divideRoundingUp(panel.channels, kLanes);
  for (int64_t v = 0; v < vectors; ++v) {
    const int32_t* table = panel.table(v);
    const int64_t count = panel.channels - v * kLanes;
    for (int64_t row = 0; row < rows; ++row, spilled += kLanes) {
      std::byte* to = panel.output + pixels[row].target + v * kLanes * sizeof(Element);
      if constexpr (std::is_same_v<Element, float>) {
        storeFirst(finishFloats(load<int32_t>(spilled), table, finishing.bounds), count, to);
      } else {
        const Sums steps = rescaleSpilled(form, table, spilled, runs, vectors * rows * kLanes);
        storeFirst(hn::TruncateTo(LaneTag<Element>(), as<uint32_t>(encoder(steps))), count, to);
      }
    }
  }
}

template <Factors kFactors, size_t kVectors>
void multiplyPanel(const Panel& panel, const PixelPlace* pixels, int64_t count, int32_t* spilled) {
  const Finishing& finishing = panel.pass.finishing;
  const bool givesBytes = sizeOf(finishing.encoding.type) == 1;
  const auto finish = areFloats(kFactors) ? finishSpilled<float>
                      : givesBytes        ? finishSpilled<uint8_t>
                                          : finishSpilled<uint16_t>;
  // A last pixel alone is not worth a tile, and a dense layer has no other.
  const int64_t tiled = count % kTileRows == 1 ? count - 1 : count;
  int64_t done = 0;
  if constexpr (areFloats(kFactors)) {
    // A fused multiply-add waits for the one before, so a narrow panel needs 8 sums under way.
    if constexpr (kFactors == Factors::FusedFloats && kVectors * kTileRows < 8) {
      done = tiled - tiled % 8;
      floatTiles<kFactors, kVectors, 8>(panel, pixels, done);
    }
    floatTiles<kFactors, kVectors, kTileRows>(panel, pixels + done, tiled - done);
    done = tiled;
  } else if (givesBytes && finishing.rescaling.form != RescaleForm::General) {
    tilesInRegisters<kFactors, kVectors>(panel, pixels, tiled);
    done = tiled;
  }
  for (; done < tiled; done += kTileRows) {
    spillTile<kFactors, kVectors, kTileRows>(panel, pixels + done, spilled);
    finish(panel, pixels + done, kTileRows, spilled);
  }
  if (tiled == count) return;
  spillTile<kFactors, kVectors, 1>(panel, pixels + tiled, spilled);
  finish(panel, pixels + tiled, 1, spilled);
}

template <Factors kFactors>
void multiplyAs(const ProductPass& pass, const std::byte* staged, std::byte* output,
                int32_t* spilled) {
  const int64_t codeBytes = sizeOf(pass.finishing.encoding.type);
  for (int64_t first = 0; first < pass.pixelCount; first += kPixelsAtOnce) {
    for (int64_t c = 0, size = 0; c < pass.channels; c += size) {
      size = nextPanelOf(divideRoundingUp(pass.channels - c, kLanes), kPanelVectors) * kLanes;
      const Panel panel{pass,
                        staged + pass.origin.source,
                        output + pass.origin.target + c * codeBytes,
                        pass.weights.data() + c * std::ssize(pass.unitOffsets),
                        c / kLanes,
                        std::min(size, pass.channels - c)};
      const auto loop = panel.channels <= kLanes       ? multiplyPanel<kFactors, 1>
                        : panel.channels <= 2 * kLanes ? multiplyPanel<kFactors, 2>
                                                       : multiplyPanel<kFactors, kPanelVectors>;
      loop(panel, pass.pixels->data() + first, std::min(kPixelsAtOnce, pass.pixelCount - first),
           spilled);
    }
  }
}

inline void multiply(const ProductPass& pass, const std::byte* staged, std::byte* output,
                     int32_t* spilled) {
  constexpr Factors kBest = kHasByteInstructions ? Factors::Quads : Factors::Pairs;
  // NOLINTBEGIN(misc-redundant-expression): the last two differ for some instruction sets.
  const auto loop = pass.factors == Factors::Floats  ? multiplyAs<Factors::Floats>
                    : pass.factors == Factors::Pairs ? multiplyAs<Factors::Pairs>
                                                     : multiplyAs<kBest>;
  // NOLINTEND(misc-redundant-expression)
  loop(pass, staged, output, spilled);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
