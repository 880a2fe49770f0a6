// Pools and sums, in vectors of channels. They write from the front to the back, so what one vector
// writes too much the next overwrites.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// The pixels of a window that are inside the image. Pools have no dilation.
struct Patch {
  int64_t first = 0;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t rowStride = 0;
  int64_t columnStride = 0;
};

HWY_INLINE Patch patchAt(const Geometry& geometry, int64_t n, int64_t y, int64_t x) {
  const ImageSize& image = geometry.input;
  const int64_t top = std::max<int64_t>(geometry.rows.at(y, 0), 0);
  const int64_t left = std::max<int64_t>(geometry.columns.at(x, 0), 0);
  return {image.offsetOf(n, top, left),
          std::min(geometry.rows.at(y, geometry.rows.taps), image.height) - top,
          std::min(geometry.columns.at(x, geometry.columns.taps), image.width) - left,
          image.width * image.channels, image.channels};
}

// Calls pool(patch, pixel's output) in storage order.
template <class Code, class Pool>
HWY_INLINE void forEachPatch(const Geometry geometry, Code* output, const Pool& pool) {
  const ImageSize& size = geometry.output;
  for (int64_t n = 0; n < size.batch; ++n) {
    for (int64_t y = 0; y < size.height; ++y) {
      for (int64_t x = 0; x < size.width; ++x, output += size.channels) {
        pool(patchAt(geometry, n, y, x), output);
      }
    }
  }
}

template <class Code>
void maxPoolAs(const Geometry& geometry, CodeRange range, const Code* input, Code* output) {
  forEachPatch(geometry, output, [=](const Patch& patch, Code* to) HWY_ATTR {
    for (int64_t c = 0; c < patch.columnStride; c += kVectorBytes / sizeof(Code)) {
      auto largest = splat(static_cast<Code>(range.low));
      for (int64_t row = 0; row < patch.rows; ++row) {
        const Code* codes = input + patch.first + row * patch.rowStride + c;
        for (int64_t column = 0; column < patch.columns; ++column) {
          largest = hn::Max(largest, load<Code>(codes + column * patch.columnStride));
        }
      }
      store(hn::Min(largest, splat(static_cast<Code>(range.high))), to + c);
    }
  });
}

// Sums kVectors vectors of channels over a patch, and stores what finish() makes of each.
template <size_t kVectors, class Code, class Finish>
HWY_INLINE void sumVectors(const Patch& patch, const Code* input, const Finish& finish,
                           Code* output) {
  Sums sums[kVectors];
  HWY_UNROLL(4)
  for (Sums& sum : sums) sum = hn::Zero(kSums);
  for (int64_t row = 0; row < patch.rows; ++row) {
    const Code* codes = input + patch.first + row * patch.rowStride;
    HWY_UNROLL(4)
    for (int64_t column = 0; column < patch.columns; ++column, codes += patch.columnStride) {
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] = hn::Add(sums[v], loadCodes(codes + v * kLanes));
    }
  }
  for (size_t v = 0; v < kVectors; ++v) {
    store(hn::DemoteTo(LaneTag<Code>(), finish(sums[v])), output + v * kLanes);
  }
}

template <class Code, class Finish>
HWY_INLINE void sumPatch(const Patch& patch, const Code* input, const Finish& finish,
                         Code* output) {
  const int64_t channels = patch.columnStride;
  int64_t c = 0;
  for (; c + 2 * kLanes < channels; c += 4 * kLanes) {
    sumVectors<4>(patch, input + c, finish, output + c);
  }
  for (; c < channels; c += kLanes) sumVectors<1>(patch, input + c, finish, output + c);
}

template <class Code>
void averagePoolAs(const Geometry& geometry, const Encoding& encoding, const Code* input,
                   Code* output) {
  const LaneEncoder encoder(encoding);
  forEachPatch(geometry, output, [&](const Patch& patch, Code* to) HWY_ATTR {
    const auto count = static_cast<int32_t>(patch.rows * patch.columns);
    const auto average = [&](Sums sum) HWY_ATTR {
      const Sums half = hn::IfNegativeThenElse(sum, splat(-count / 2), splat(count / 2));
      return encoder(hn::Div(hn::Add(sum, half), splat(count)));
    };
    sumPatch(patch, input, average, to);
  });
}

template <class Code>
void reduceAs(const ReductionPass& pass, const Code* input, Code* output) {
  const LaneEncoder encoder(pass.encoding);
  const Rescaler rescale(pass.rescaling);
  const auto finish = [&](Sums sum) HWY_ATTR {
    Sums steps[1] = {sum};
    rescale(steps);
    return encoder(steps[0]);
  };
  for (int64_t i = 0; i < pass.outer; ++i) {
    const Patch patch{i * pass.count * pass.inner, 1, pass.count, 0, pass.inner};
    sumPatch(patch, input, finish, output + i * pass.inner);
  }
}

template <int kBlocks, class Code>
void addSquaresAs(Coding coding, const Code* codes, int64_t rows, std::span<double> sums) {
  const int64_t width = std::ssize(sums);
  for (int64_t c = 0; c < width; c += kLanes) {
    Vector<float> parts[kBlocks];
    for (Vector<float>& part : parts) part = splat(0.0F);
    for (int64_t row = 0; row < rows; ++row) {
      __builtin_prefetch(codes + kBlocks * ((2 * rows + row) * width + c));
      HWY_UNROLL(4)
      for (int block = 0; block < kBlocks; ++block) {
        const auto reals = loadReals(coding, codes + (block * rows + row) * width + c);
        parts[block] = hn::Add(parts[block], hn::Mul(reals, reals));
      }
    }
    for (const Vector<float> part : parts) {
      float lanes[kLanes];
      store(part, lanes);
      for (int64_t lane = 0; lane < std::min(kLanes, width - c); ++lane)
        sums[c + lane] += lanes[lane];
    }
  }
}

inline void addSquares(Coding coding, const std::byte* input, int64_t start, int64_t blocks,
                       int64_t rows, std::span<double> sums) {
  withCodes(coding.type, input, nullptr, [&](const auto* codes, auto*) {
    if (blocks == 1) return addSquaresAs<1>(coding, codes + start, rows, sums);
    addSquaresAs<kBlocksAtOnce>(coding, codes + start, rows, sums);
  });
}

inline void maxPool(const Geometry& geometry, const Encoding& encoding, const std::byte* input,
                    std::byte* output) {
  withCodes(encoding.type, input, output,
            [&](const auto* from, auto* to) { maxPoolAs(geometry, encoding.range, from, to); });
}

inline void averagePool(const Geometry& geometry, const Encoding& encoding, const std::byte* input,
                        std::byte* output) {
  withCodes(encoding.type, input, output,
            [&](const auto* from, auto* to) { averagePoolAs(geometry, encoding, from, to); });
}

inline void reduce(const ReductionPass& pass, const std::byte* input, std::byte* output) {
  withCodes(pass.encoding.type, input, output,
            [&](const auto* from, auto* to) { reduceAs(pass, from, to); });
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
