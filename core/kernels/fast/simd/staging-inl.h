// Carries out a Staging. It writes whole vectors from the front to the back, so what one writes too
// much the next overwrites.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// A factor is its code minus `offset`, wrapping. A step takes at most kMostBytes.
template <class Code, class Factor, size_t kMostBytes>
struct Stager {
  using FactorTag = hn::CappedTag<Factor, kMostBytes / sizeof(Factor)>;
  static constexpr int64_t kStep = hn::MaxLanes(FactorTag());

  Factor offset;
  Factor padding;

  HWY_INLINE Factor* convert(const Code* codes, int64_t count, Factor* factors) const {
    const FactorTag tag;
    for (int64_t i = 0; i < count; i += kStep) {
      const auto loaded = hn::LoadU(hn::Rebind<Code, FactorTag>(), codes + i);
      if constexpr (sizeof(Code) == sizeof(Factor)) {
        hn::StoreU(hn::Sub(loaded, hn::Set(tag, offset)), tag, factors + i);
      } else {
        hn::StoreU(hn::Sub(hn::PromoteTo(tag, loaded), hn::Set(tag, offset)), tag, factors + i);
      }
    }
    return factors + count;
  }

  HWY_INLINE Factor* pad(int64_t count, Factor* factors) const {
    const FactorTag tag;
    for (int64_t i = 0; i < count; i += kStep) hn::StoreU(hn::Set(tag, padding), tag, factors + i);
    return factors + count;
  }

  HWY_INLINE Factor* stageRow(const Staging& staging, const Code* row, Factor* to) const {
    const int64_t channels = staging.input.channels;
    const int64_t width = staging.input.width;
    const int64_t phases = staging.phases;
    if (phases == 1) {
      to = convert(row, width * channels, pad(staging.left * channels, to));
      return pad((staging.width - staging.left - width) * channels, to);
    }
    for (int64_t phase = 0; phase < phases; ++phase) {
      const Factor* end = to + staging.width * channels;
      int64_t x = phase - staging.left;
      for (; x < 0; x += phases) to = pad(channels, to);
      for (; x < width; x += phases) to = convert(row + x * channels, channels, to);
      to = pad(end - to, to);
    }
    return to;
  }
};

template <class Code, class Factor, size_t kMostBytes>
HWY_NOINLINE void stageWith(const Stager<Code, Factor, kMostBytes> stager, const Staging staging,
                            const Code* codes, Factor* to) {
  const ImageSize& input = staging.input;
  if (staging.keepsShape()) {
    stager.convert(codes, input.offsetOf(input.batch, 0, 0), to);
    return;
  }
  const int64_t rowSize = staging.phases * staging.width * input.channels;
  for (int64_t n = 0; n < input.batch; ++n) {
    to = stager.pad(staging.top * rowSize, to);
    for (int64_t y = 0; y < input.height; ++y) {
      to = stager.stageRow(staging, codes + input.offsetOf(n, y, 0), to);
    }
    to = stager.pad((staging.height - staging.top - input.height) * rowSize, to);
  }
}

template <class Code, class Factor>
void stageAs(const Staging& staging, int32_t offset, const std::byte* input, std::byte* staged) {
  const auto* codes = reinterpret_cast<const Code*>(input);
  auto* to = reinterpret_cast<Factor*>(staged);
  const auto shift = static_cast<Factor>(offset);
  const auto padding = static_cast<Factor>(staging.coding.zeroPoint - offset);
  if (staging.phases > 1 && staging.pixelBytes() <= 32) {
    stageWith(Stager<Code, Factor, 16>{shift, padding}, staging, codes, to);
  } else {
    stageWith(Stager<Code, Factor, kVectorBytes>{shift, padding}, staging, codes, to);
  }
}

inline void stage(const Staging& staging, const std::byte* input, std::byte* staged) {
  const int32_t zeroPoint = staging.coding.zeroPoint;
  if (staging.factors == Factors::Quads) {
    return stageAs<int8_t, int8_t>(staging, -128, input, staged);
  }
  switch (staging.coding.type) {
    case ElementType::Int8:
      return stageAs<int8_t, int16_t>(staging, zeroPoint, input, staged);
    case ElementType::UInt8:
      return stageAs<uint8_t, int16_t>(staging, zeroPoint, input, staged);
    case ElementType::Int16:
      return stageAs<int16_t, int16_t>(staging, 0, input, staged);
    default:
      return stageAs<float, float>(staging, 0, input, staged);
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
