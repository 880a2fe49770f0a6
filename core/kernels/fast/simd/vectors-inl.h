// Vectors of sums, and how codes are loaded into them and stored from them.
//
// Like every -inl.h file here, this is included once for each instruction set, by a file that has
// included Highway and opened that set's attributes. So it has no include guard.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
// As many elements as a vector has sums.
template <class T>
using LaneTag = hn::Rebind<T, Tag<int32_t>>;
using Sums = Vector<int32_t>;

inline constexpr Tag<int32_t> kSums;
inline constexpr int64_t kLanes = hn::MaxLanes(kSums);
inline constexpr int64_t kVectorBytes = 4 * kLanes;
// Highway does not say whether it has dot products of bytes and lookups across a whole vector as
// single instructions. Where it has not, other loops are faster.
inline constexpr bool kHasByteInstructions = HWY_TARGET == HWY_AVX3_DL;

template <class T, class V>
HWY_INLINE Vector<T> as(V vector) {
  return hn::BitCast(Tag<T>(), vector);
}

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vector<T> load(const void* from) {
  return hn::LoadU(Tag<T>(), static_cast<const T*>(from));
}

template <class V>
HWY_INLINE void store(V vector, void* to) {
  hn::StoreU(vector, hn::DFromV<V>(), static_cast<hn::TFromV<V>*>(to));
}

template <class V>
HWY_INLINE void storeFirst(V vector, int64_t count, std::byte* to) {
  if (count >= kLanes) return store(vector, to);
  hn::StoreN(vector, hn::DFromV<V>(), reinterpret_cast<hn::TFromV<V>*>(to), count);
}

// As std::clamp(), which lets NaN through.
HWY_INLINE Vector<float> clampedTo(Bounds bounds, Vector<float> value) {
  const auto low = splat(bounds.low);
  const auto high = splat(bounds.high);
  return hn::IfThenElse(hn::Lt(value, low), low, hn::IfThenElse(hn::Lt(high, value), high, value));
}

// Calls visit(input, output) with pointers to the C++ type that stores the codes.
template <class Visit>
void withCodes(ElementType type, const void* input, void* output, const Visit& visit) {
  if (type == ElementType::Int8) {
    visit(static_cast<const int8_t*>(input), static_cast<int8_t*>(output));
  } else if (type == ElementType::UInt8) {
    visit(static_cast<const uint8_t*>(input), static_cast<uint8_t*>(output));
  } else {
    visit(static_cast<const int16_t*>(input), static_cast<int16_t*>(output));
  }
}

template <class Code>
HWY_INLINE Sums loadCodes(const Code* codes) {
  return hn::PromoteTo(kSums, hn::LoadU(LaneTag<Code>(), codes));
}

// Narrowing works within each 128 bits, and deals the four vectors out in turn. This collects them.
HWY_INLINE Vector<int8_t> collected(Vector<int8_t> dealt) {
  if constexpr (kLanes == 4) return dealt;
  const Sums lane = hn::Iota(kSums, 0);
  const Sums source = hn::Or(hn::ShiftLeft<2>(hn::And(lane, splat<int32_t>(kLanes / 4 - 1))),
                             hn::ShiftRight<hwy::CeilLog2(kLanes / 4)>(lane));
  return as<int8_t>(hn::TableLookupLanes(as<int32_t>(dealt), hn::IndicesFromVec(kSums, source)));
}

// Makes int8 or uint8 codes of rescaled sums. It takes uint8 as int8 that is 128 too low.
class ByteEncoder {
 public:
  HWY_INLINE explicit ByteEncoder(const Encoding& encoding)
      : ByteEncoder(encoding, encoding.type == ElementType::UInt8 ? -128 : 0) {}

  HWY_INLINE Vector<int16_t> narrowed(Sums a, Sums b) const {
    return hn::SaturatedAdd(hn::ReorderDemote2To(Tag<int16_t>(), a, b), zeroPoint_);
  }
  HWY_INLINE Vector<int8_t> clamped(Vector<int8_t> codes) const {
    return hn::Xor(hn::Min(hn::Max(codes, low_), high_), flip_);
  }
  // In the order that collected() takes.
  HWY_INLINE Vector<int8_t> dealt(Sums a, Sums b, Sums c, Sums d) const {
    return clamped(hn::ReorderDemote2To(Tag<int8_t>(), narrowed(a, b), narrowed(c, d)));
  }

 private:
  HWY_INLINE ByteEncoder(const Encoding& encoding, int32_t offset)
      : zeroPoint_(splat(static_cast<int16_t>(encoding.zeroPoint + offset))),
        low_(splat(static_cast<int8_t>(encoding.range.low + offset))),
        high_(splat(static_cast<int8_t>(encoding.range.high + offset))),
        flip_(splat(static_cast<int8_t>(offset))) {}

  Vector<int16_t> zeroPoint_;
  Vector<int8_t> low_;
  Vector<int8_t> high_;
  Vector<int8_t> flip_;
};

// Makes codes of any type, still in 32 bits.
class LaneEncoder {
 public:
  HWY_INLINE explicit LaneEncoder(const Encoding& encoding)
      : zeroPoint_(splat(encoding.zeroPoint)),
        low_(splat(encoding.range.low - encoding.zeroPoint)),
        high_(splat(encoding.range.high - encoding.zeroPoint)) {}

  HWY_INLINE Sums operator()(Sums steps) const {
    return hn::Add(hn::Min(hn::Max(steps, low_), high_), zeroPoint_);
  }

 private:
  Sums zeroPoint_;
  Sums low_;
  Sums high_;
};

template <class Code>
using EncoderOf = std::conditional_t<sizeof(Code) == 1, ByteEncoder, LaneEncoder>;

// Four vectors of rescaled sums, in order.
HWY_INLINE void storeCodes(const ByteEncoder& encoder, const Sums (&steps)[4], void* codes) {
  store(collected(encoder.dealt(steps[0], steps[1], steps[2], steps[3])), codes);
}
HWY_INLINE void storeCodes(const LaneEncoder& encoder, const Sums (&steps)[4], int16_t* codes) {
  const Tag<int16_t> tag;
  store(hn::OrderedDemote2To(tag, encoder(steps[0]), encoder(steps[1])), codes);
  store(hn::OrderedDemote2To(tag, encoder(steps[2]), encoder(steps[3])), codes + 2 * kLanes);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
