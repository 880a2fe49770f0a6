// Carries out a DepthwisePass. Interleaving what several taps see makes units, so that depthwise
// layers use the same dot products as the others.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

inline constexpr int64_t kBlockSize = kBlockVectors * kLanes;

template <class T>
HWY_INLINE void interleave(Vector<T> a, Vector<T> b, Sums& lower, Sums& upper) {
  lower = as<int32_t>(hn::InterleaveLower(Tag<T>(), a, b));
  upper = as<int32_t>(hn::InterleaveUpper(Tag<T>(), a, b));
}

// One unit for each element of a block, in the order of elementOfLane().
template <Factors kFactors>
HWY_INLINE void loadUnits(const std::byte* block, const uint32_t* taps,
                          Sums (&units)[kBlockVectors]) {
  if constexpr (kFactors == Factors::Quads) {
    Sums pairs[4];
    interleave<uint8_t>(load<uint8_t>(block + taps[0]), load<uint8_t>(block + taps[1]), pairs[0],
                        pairs[1]);
    interleave<uint8_t>(load<uint8_t>(block + taps[2]), load<uint8_t>(block + taps[3]), pairs[2],
                        pairs[3]);
    interleave<int16_t>(as<int16_t>(pairs[0]), as<int16_t>(pairs[2]), units[0], units[1]);
    interleave<int16_t>(as<int16_t>(pairs[1]), as<int16_t>(pairs[3]), units[2], units[3]);
  } else if constexpr (kFactors == Factors::Pairs) {
    const std::byte* half = block + kVectorBytes;
    interleave<int16_t>(load<int16_t>(block + taps[0]), load<int16_t>(block + taps[1]), units[0],
                        units[1]);
    interleave<int16_t>(load<int16_t>(half + taps[0]), load<int16_t>(half + taps[1]), units[2],
                        units[3]);
  } else {
    HWY_UNROLL(4)
    for (int v = 0; v < kBlockVectors; ++v) {
      units[v] = as<int32_t>(load<float>(block + taps[0] + v * kVectorBytes));
    }
  }
}

// `Element` is int8_t for both types of bytes.
template <Factors kFactors, class Element>
class DepthwiseRows {
 public:
  HWY_INLINE explicit DepthwiseRows(const DepthwisePass& pass)
      : pass_(pass),
        encoder_(pass.finishing.encoding),
        form_(pass.finishing.rescaling.form),
        tables_(pass.finishing.rescaling.table(0)),
        tableStride_(pass.finishing.rescaling.stride),
        units_(std::ssize(pass.tapOffsets) / kTapsPerUnit),
        rowSize_(pass.output.width * pass.output.channels) {}

  // The last block of a row spills into the next row, so the blocks go from the last to the first.
  template <size_t kRows>
  HWY_INLINE void compute(const std::byte* staged, Element* output) const {
    int64_t block = (rowSize_ - 1) / kBlockSize;
    for (int64_t kind = block % pass_.period; block >= 0; --block) {
      const int32_t* tables = tables_ + kind * kBlockVectors * tableStride_;
      Sums sums[kBlockVectors][kRows];
      HWY_UNROLL(4)
      for (int v = 0; v < kBlockVectors; ++v) {
        const Sums start = kFactors == Factors::Floats
                               ? hn::Zero(kSums)
                               : rowOf(tables + v * tableStride_, RescaleRow::Start);
        HWY_UNROLL(4)
        for (Sums& sum : sums[v]) sum = start;
      }
      addTaps(staged + block * kBlockSize * (4 / kTapsPerUnit),
              pass_.weights.data() + kind * units_ * kBlockSize, sums);
      finish(tables, sums, output + block * kBlockSize);
      kind = (kind == 0 ? pass_.period : kind) - 1;
    }
  }

 private:
  static constexpr int kTapsPerUnit = factorsPerUnit(kFactors);

  template <size_t kRows>
  HWY_INLINE void addTaps(const std::byte* block, const int32_t* weights,
                          Sums (&sums)[kBlockVectors][kRows]) const {
    const uint32_t* taps = pass_.tapOffsets.data();
    HWY_UNROLL(1)
    for (int64_t unit = 0; unit < units_; ++unit, taps += kTapsPerUnit, weights += kBlockSize) {
      HWY_UNROLL(4)
      for (size_t row = 0; row < kRows; ++row) {
        Sums inputs[kBlockVectors];
        loadUnits<kFactors>(block + row * pass_.rowStep, taps, inputs);
        HWY_UNROLL(4)
        for (int v = 0; v < kBlockVectors; ++v) {
          sums[v][row] =
              multiplyAdd<kFactors>(inputs[v], hn::Load(kSums, weights + v * kLanes), sums[v][row]);
        }
      }
    }
  }

  template <size_t kRows>
  HWY_INLINE void finish(const int32_t* tables, Sums (&sums)[kBlockVectors][kRows],
                         Element* output) const {
    if constexpr (kFactors != Factors::Floats) {
      HWY_UNROLL(4)
      for (int v = 0; v < kBlockVectors; ++v) rescaleAll(form_, tables + v * tableStride_, sums[v]);
    }
    HWY_UNROLL(4)
    for (size_t row = 0; row < kRows; ++row) {
      storeBlock(tables, {sums[0][row], sums[1][row], sums[2][row], sums[3][row]},
                 output + row * rowSize_);
    }
  }

  HWY_INLINE void storeBlock(const int32_t* tables, const Sums (&block)[kBlockVectors],
                             Element* to) const {
    if constexpr (kFactors == Factors::Floats) {
      HWY_UNROLL(4)
      for (int v = 0; v < kBlockVectors; ++v) {
        store(finishFloats(block[v], tables + v * kLanes, pass_.finishing.bounds), to + v * kLanes);
      }
    } else if constexpr (kFactors == Factors::Quads) {
      store(encoder_.dealt(block[0], block[1], block[2], block[3]), to);
    } else if constexpr (sizeof(Element) == 1) {
      store(encoder_.clamped(hn::OrderedDemote2To(Tag<int8_t>(),
                                                  encoder_.narrowed(block[0], block[1]),
                                                  encoder_.narrowed(block[2], block[3]))),
            to);
    } else {
      const Tag<int16_t> tag;
      store(hn::ReorderDemote2To(tag, encoder_(block[0]), encoder_(block[1])), to);
      store(hn::ReorderDemote2To(tag, encoder_(block[2]), encoder_(block[3])), to + 2 * kLanes);
    }
  }

  const DepthwisePass& pass_;
  EncoderOf<Element> encoder_;
  RescaleForm form_;
  const int32_t* tables_;
  int64_t tableStride_;
  int64_t units_;
  int64_t rowSize_;
};

// Two rows at a time share the loads of the weights and the tables.
template <Factors kFactors, class Element>
void depthwiseAs(const DepthwisePass& pass, const std::byte* staged, std::byte* output) {
  const DepthwiseRows<kFactors, Element> rows(pass);
  const ImageSize size = pass.output;
  for (int64_t n = 0; n < size.batch; ++n) {
    for (int64_t y = 0; y < size.height; y += 2) {
      const std::byte* from = staged + n * pass.imageBytes + y * pass.rowStep;
      Element* to = reinterpret_cast<Element*>(output) + size.offsetOf(n, y, 0);
      if (y + 1 < size.height) {
        rows.template compute<2>(from, to);
      } else {
        rows.template compute<1>(from, to);
      }
    }
  }
}

inline void anyDepthwise(const DepthwisePass& pass, const std::byte* staged, std::byte* output) {
  constexpr Factors kBest = kHasByteInstructions ? Factors::Quads : Factors::Pairs;
  const bool givesBytes = sizeOf(pass.finishing.encoding.type) == 1;
  const auto loop = pass.factors == Factors::Floats  ? depthwiseAs<Factors::Floats, float>
                    : pass.factors == Factors::Quads ? depthwiseAs<kBest, int8_t>
                    : givesBytes                     ? depthwiseAs<Factors::Pairs, int8_t>
                                                     : depthwiseAs<Factors::Pairs, int16_t>;
  loop(pass, staged, output);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
