// Carries out a ProductPass in tiles that fit the registers: a few pixels by a panel of a few
// vectors of channels. Each step spreads one unit of each pixel over a vector.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

inline constexpr int kTileRows = HWY_REGISTERS / 4;
inline constexpr int kPanelVectors = HWY_REGISTERS == 32 ? 3 : 2;
// So many pixels meet one panel after the other, while their input is in the cache. It is a
// multiple of every tile's rows.
inline constexpr int64_t kPixelsAtOnce = 120;

// A small tile does too little with one unit to hide the loop's own instructions.
inline constexpr size_t kUnitsPerStep = HWY_REGISTERS == 32 ? 2 : 4;

// The channels of a pass that one tile covers. It holds copies of what the loops read often, which
// a write to the output cannot change.
struct Panel {
  const ProductPass& pass;
  const std::byte* staged;
  std::byte* output;  // Of its first channel.
  const int32_t* weights;
  const int32_t* tables;
  int64_t channels;
  int64_t tableStride = pass.finishing.rescaling.stride;
  int64_t units = pass.units;
  const Stretch* stretches = pass.stretches.data();

  const int32_t* table(int64_t vector) const { return tables + vector * tableStride; }
};

template <Factors kFactors, size_t kVectors, size_t kRows>
HWY_INLINE void addUnit(const std::byte* const (&windows)[kRows], size_t offset,
                        const int32_t* weights, Sums (&sums)[kVectors][kRows]) {
  Sums loaded[kVectors];
  HWY_UNROLL(4)
  for (size_t v = 0; v < kVectors; ++v) loaded[v] = hn::Load(kSums, weights + v * kLanes);
  HWY_UNROLL(8)
  for (size_t row = 0; row < kRows; ++row) {
    int32_t bits = 0;
    hwy::CopyBytes<4>(windows[row] + offset, &bits);
    const Sums inputs = splat(bits);
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) {
      sums[v][row] = multiplyAdd<kFactors>(inputs, loaded[v], sums[v][row]);
    }
  }
}

// Adds the stretches from `stretch` on that make up the units from `first` to `last`, and returns
// the next one.
template <Factors kFactors, size_t kVectors, size_t kRows>
HWY_INLINE const Stretch* addUnits(const Panel& panel, const PixelPlace* pixels,
                                   const Stretch* stretch, int64_t first, int64_t last,
                                   Sums (&sums)[kVectors][kRows]) {
  constexpr int64_t kUnitSize = kVectors * kLanes;
  constexpr int64_t kStepSize = kUnitsPerStep * kUnitSize;
  // Large weights come from memory, so four tiles in turn fetch a quarter of the next panel's.
  const size_t turn = reinterpret_cast<uintptr_t>(pixels) / sizeof(PixelPlace) / kRows % 4;
  const size_t ahead = panel.units * kUnitSize + turn * (kStepSize / 4);
  const std::byte* windows[kRows];
  HWY_UNROLL(8)
  for (size_t row = 0; row < kRows; ++row) windows[row] = panel.staged + pixels[row].source;
  const int32_t* weights = panel.weights + first * kUnitSize;
  for (const int32_t* end = panel.weights + last * kUnitSize; weights < end; ++stretch) {
    size_t offset = stretch->offset;
    const size_t stop = offset + size_t{4} * stretch->units;
    HWY_UNROLL(1)
    for (; offset + 4 * kUnitsPerStep <= stop; offset += 4 * kUnitsPerStep, weights += kStepSize) {
      for (int64_t line = 0; line < kStepSize / 4; line += kAlignment / 4) {
        __builtin_prefetch(weights + ahead + line, 0, 2);
      }
      HWY_UNROLL(4)
      for (size_t unit = 0; unit < kUnitsPerStep; ++unit) {
        addUnit<kFactors>(windows, offset + 4 * unit, weights + unit * kUnitSize, sums);
      }
    }
    HWY_UNROLL(1)
    for (; offset < stop; offset += 4, weights += kUnitSize) {
      addUnit<kFactors>(windows, offset, weights, sums);
    }
  }
  return stretch;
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

template <size_t kVectors>
HWY_INLINE void storeTile(const Panel& panel, const ByteEncoder& encoder, const PixelPlace* pixels,
                          const Sums (&steps)[kVectors][kTileRows]) {
  if constexpr (kVectors == 2) {
    if (panel.channels == 2 * kLanes) {
      const hn::Half<Tag<int8_t>> half;
      HWY_UNROLL(4)
      for (int row = 0; row < kTileRows; row += 2) {
        const auto codes = collected(
            encoder.dealt(steps[0][row], steps[1][row], steps[0][row + 1], steps[1][row + 1]));
        store(hn::LowerHalf(half, codes), panel.output + pixels[row].target);
        store(hn::UpperHalf(half, codes), panel.output + pixels[row + 1].target);
      }
      return;
    }
  }
  HWY_UNROLL(4)
  for (size_t v = 0; v < kVectors; ++v) {
    const int64_t channels = v + 1 < kVectors ? kLanes : panel.channels - v * kLanes;
    HWY_UNROLL(2)
    for (int row = 0; row < kTileRows; row += 4) {
      const Sums* four = steps[v] + row;
      storeQuarters(collected(encoder.dealt(four[0], four[1], four[2], four[3])), channels,
                    pixels + row, panel.output + v * kLanes);
    }
  }
}

// The usual case, 8-bit codes and a quick form, never leaves the registers.
template <Factors kFactors, size_t kVectors>
HWY_NOINLINE void tilesInRegisters(const Panel& given, const PixelPlace* pixels, int64_t count) {
  const Panel panel = given;
  const RescaleForm form = panel.pass.finishing.rescaling.form;
  const ByteEncoder encoder(panel.pass.finishing.encoding);
  for (const PixelPlace* end = pixels + count; pixels < end; pixels += kTileRows) {
    Sums sums[kVectors][kTileRows];
    startSums(panel, true, sums);
    addUnits<kFactors>(panel, pixels, panel.stretches, 0, panel.units, sums);
    HWY_UNROLL(4)
    for (size_t v = 0; v < kVectors; ++v) rescaleAllQuickly(form, panel.table(v), sums[v]);
    storeTile(panel, encoder, pixels, sums);
  }
}

// For outputs of 32 bits: floats, or the sums of integers as they are.
template <Factors kFactors, size_t kVectors, int kRows>
HWY_NOINLINE void wordTiles(const Panel& given, const PixelPlace* pixels, int64_t count) {
  const Panel panel = given;
  for (const PixelPlace* end = pixels + count; pixels < end; pixels += kRows) {
    Sums sums[kVectors][kRows];
    startSums(panel, false, sums);
    addUnits<kFactors>(panel, pixels, panel.stretches, 0, panel.units, sums);
    const Bounds bounds = panel.pass.finishing.bounds;  // Only now are there registers for them.
    HWY_UNROLL(8)
    for (int row = 0; row < kRows; ++row) {
      std::byte* pixel = panel.output + pixels[row].target;
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) {
        Sums words = sums[v][row];
        if constexpr (areFloats(kFactors)) {
          words = as<int32_t>(finishFloats(words, panel.tables + v * kLanes, bounds));
        }
        const int64_t channels = v + 1 < kVectors ? kLanes : panel.channels - v * kLanes;
        storeFirst(words, channels, pixel + v * kVectorBytes);
      }
    }
  }
}

// Leaves [run][vector][row][lane] in `spilled`.
template <Factors kFactors, size_t kVectors, size_t kRows>
HWY_NOINLINE void spillTile(const Panel& panel, const PixelPlace* pixels, int32_t* spilled) {
  const int64_t runs = panel.pass.runs;
  const Stretch* stretch = panel.stretches;
  for (int64_t run = 0; run < runs; ++run) {
    Sums sums[kVectors][kRows];
    startSums(panel, true, sums);
    const int64_t last = run + 1 < runs ? (run + 1) * kUnitsPerRun : panel.units;
    stretch = addUnits<kFactors>(panel, pixels, stretch, run * kUnitsPerRun, last, sums);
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
      const Sums steps = rescaleSpilled(form, table, spilled, runs, vectors * rows * kLanes);
      storeFirst(hn::TruncateTo(LaneTag<Element>(), as<uint32_t>(encoder(steps))), count, to);
    }
  }
}

// The last pixel alone is not worth a tile, and a dense layer has no other.
HWY_INLINE int64_t tiledAmong(int64_t pixels) {
  return pixels % kTileRows == 1 ? pixels - 1 : pixels;
}

template <Factors kFactors, size_t kVectors>
void multiplyToWords(const Panel& panel, const PixelPlace* pixels, int64_t count) {
  const int64_t tiled = tiledAmong(count);
  int64_t done = 0;
  // A fused multiply-add waits for the one before, so a narrow panel needs more sums under way.
  if constexpr (kFactors == Factors::FusedFloats && kVectors * kTileRows <= 8) {
    constexpr int kRows = kVectors == 1 ? 8 : 6;
    done = tiled - tiled % std::lcm(kRows, kTileRows);
    wordTiles<kFactors, kVectors, kRows>(panel, pixels, done);
  }
  wordTiles<kFactors, kVectors, kTileRows>(panel, pixels + done, tiled - done);
  if (tiled < count) wordTiles<kFactors, kVectors, 1>(panel, pixels + tiled, 1);
}

template <Factors kFactors, size_t kVectors>
void multiplyToCodes(const Panel& panel, const PixelPlace* pixels, int64_t count,
                     int32_t* spilled) {
  const Finishing& finishing = panel.pass.finishing;
  const bool givesBytes = finishing.encoding.type != ElementType::Int16;
  const auto finish = givesBytes ? finishSpilled<uint8_t> : finishSpilled<uint16_t>;
  const int64_t tiled = tiledAmong(count);
  if (givesBytes && finishing.rescaling.form != RescaleForm::General) {
    tilesInRegisters<kFactors, kVectors>(panel, pixels, tiled);
  } else {
    for (int64_t done = 0; done < tiled; done += kTileRows) {
      spillTile<kFactors, kVectors, kTileRows>(panel, pixels + done, spilled);
      finish(panel, pixels + done, kTileRows, spilled);
    }
  }
  if (tiled == count) return;
  spillTile<kFactors, kVectors, 1>(panel, pixels + tiled, spilled);
  finish(panel, pixels + tiled, 1, spilled);
}

template <Factors kFactors, size_t kVectors>
void multiplyPanel(const Panel& panel, const PixelPlace* pixels, int64_t count, int32_t* spilled) {
  if constexpr (kFactors != Factors::Quads) {
    if (areFloats(kFactors) || panel.pass.finishing.encoding.type == ElementType::Int32) {
      return multiplyToWords<kFactors, kVectors>(panel, pixels, count);
    }
  }
  if constexpr (!areFloats(kFactors)) {
    multiplyToCodes<kFactors, kVectors>(panel, pixels, count, spilled);
  }
}

template <Factors kFactors>
void multiplyAs(const ProductPass& pass, const int32_t* weights, const std::byte* staged,
                std::byte* output, int32_t* spilled) {
  const int64_t codeBytes = sizeOf(pass.finishing.encoding.type);
  for (int64_t first = 0; first < pass.pixelCount; first += kPixelsAtOnce) {
    for (int64_t c = 0, size = 0; c < pass.channels; c += size) {
      size = nextPanelOf(divideRoundingUp(pass.channels - c, kLanes), kPanelVectors) * kLanes;
      const Panel panel{pass,
                        staged + pass.origin.source,
                        output + pass.origin.target + c * codeBytes,
                        weights + c * pass.units,
                        pass.finishing.rescaling.table(c / kLanes),
                        std::min(size, pass.channels - c)};
      const auto loop = panel.channels <= kLanes       ? multiplyPanel<kFactors, 1>
                        : panel.channels <= 2 * kLanes ? multiplyPanel<kFactors, 2>
                                                       : multiplyPanel<kFactors, kPanelVectors>;
      loop(panel, pass.pixels->data() + first, std::min(kPixelsAtOnce, pass.pixelCount - first),
           spilled);
    }
  }
}

inline void multiply(const ProductPass& pass, const int32_t* weights, const std::byte* staged,
                     std::byte* output, int32_t* spilled) {
  constexpr Factors kBest = kHasByteInstructions ? Factors::Quads : Factors::Pairs;
  // NOLINTBEGIN(misc-redundant-expression): the last two differ for some instruction sets.
  const auto loop = pass.factors == Factors::Floats  ? multiplyAs<Factors::Floats>
                    : pass.factors == Factors::Pairs ? multiplyAs<Factors::Pairs>
                                                     : multiplyAs<kBest>;
  // NOLINTEND(misc-redundant-expression)
  loop(pass, weights, staged, output, spilled);
}

inline void packPairs(const ProductPass& pass, const std::byte* matrix, int64_t depth,
                      int32_t zeroPoint, int32_t* weights) {
  const int64_t channels = pass.channels;
  const Sums zero = splat(zeroPoint);
  for (int64_t c = 0, size = 0; c < channels; c += size) {
    size = nextPanelOf(divideRoundingUp(channels - c, kLanes), kPanelVectors) * kLanes;
    const auto* row = reinterpret_cast<const int8_t*>(matrix) + c;
    for (int64_t k = 0; k < depth; k += 2, row += 2 * channels) {
      for (int64_t i = 0; i < size; i += kLanes, weights += kLanes) {
        const Sums first = hn::Sub(loadCodes(row + i), zero);
        const Sums second = hn::Sub(k + 1 < depth ? loadCodes(row + channels + i) : zero, zero);
        store(hn::OddEven(as<int16_t>(hn::ShiftLeft<16>(second)), as<int16_t>(first)), weights);
      }
    }
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
