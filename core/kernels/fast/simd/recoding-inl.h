// Looks bytes up in a table, and converts between floats and the types of codes.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// Two vectors hold half of the table.
HWY_INLINE Vector<uint8_t> lookUpInHalves(const uint8_t* table, Vector<uint8_t> codes) {
  const Tag<uint8_t> tag;
  const auto indices = hn::IndicesFromVec(tag, hn::And(codes, splat<uint8_t>(127)));
  const auto lower =
      hn::TwoTablesLookupLanes(tag, load<uint8_t>(table), load<uint8_t>(table + 64), indices);
  const auto upper = hn::TwoTablesLookupLanes(tag, load<uint8_t>(table + 128),
                                              load<uint8_t>(table + 192), indices);
  return as<uint8_t>(
      hn::IfNegativeThenElse(as<int8_t>(codes), as<int8_t>(upper), as<int8_t>(lower)));
}

// The lower four bits pick from each row of 16 entries, and the upper four choose among the picks.
template <int kBit>
HWY_INLINE Vector<int8_t> lookUpInRows(const uint8_t* table, Vector<uint8_t> codes) {
  if constexpr (kBit < 4) {
    return as<int8_t>(hn::TableLookupBytes(hn::LoadDup128(Tag<uint8_t>(), table),
                                           hn::And(codes, splat<uint8_t>(15))));
  } else {
    return hn::IfNegativeThenElse(as<int8_t>(hn::ShiftLeft<7 - kBit>(as<uint16_t>(codes))),
                                  lookUpInRows<kBit - 1>(table + (1 << kBit), codes),
                                  lookUpInRows<kBit - 1>(table, codes));
  }
}

inline void lookUpBytes(const uint8_t* table, const std::byte* input, int64_t count,
                        std::byte* output) {
  for (int64_t i = 0; i < count; i += kVectorBytes) {
    if constexpr (kHasByteInstructions) {
      store(lookUpInHalves(table, load<uint8_t>(input + i)), output + i);
    } else {
      store(lookUpInRows<7>(table, load<uint8_t>(input + i)), output + i);
    }
  }
}

template <class From, class To>
void requantizeAs(const RequantizePass& pass, const From* input, int64_t count, To* output) {
  const Rescaler rescale(pass.rescaling);
  const EncoderOf<To> encoder(pass.encoding);
  for (int64_t i = 0; i < count; i += 4 * kLanes) {
    Sums steps[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) steps[v] = loadCodes(input + i + v * kLanes);
    rescale(steps);
    storeCodes(encoder, steps, output + i);
  }
}

inline void requantize(const RequantizePass& pass, const std::byte* input, int64_t count,
                       std::byte* output) {
  withCodes(pass.input, input, nullptr, [&](const auto* codes, auto*) {
    if (sizeOf(pass.encoding.type) == 1) return requantizeAs(pass, codes, count, output);
    requantizeAs(pass, codes, count, reinterpret_cast<int16_t*>(output));
  });
}

// Halves go away from zero, and NaN becomes 0. What is beyond any code comes out as ±2^17.
HWY_INLINE Sums nearestSteps(Vector<float> steps) {
  const auto size = hn::Min(hn::Abs(hn::IfThenZeroElse(hn::IsNaN(steps), steps)), splat(0x1p17F));
  // With a whole half, the float just below a half would be rounded up to 1.
  const auto raised = hn::Add(size, splat(0x1.fffffep-2F));
  return hn::ConvertInRangeTo(kSums, hn::CopySignToAbs(raised, steps));
}

template <class Code>
void quantizeAs(Coding coding, const float* values, int64_t count, Code* codes) {
  const EncoderOf<Code> encoder({coding.type, coding.zeroPoint, codeRangeOf(coding.type)});
  for (int64_t i = 0; i < count; i += 4 * kLanes) {
    Sums steps[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) {
      steps[v] = nearestSteps(hn::Div(load<float>(values + i + v * kLanes), splat(coding.scale)));
    }
    storeCodes(encoder, steps, codes + i);
  }
}

// The reference's product in double precision is exact, so both are rounded once.
template <class Code>
void dequantizeAs(Coding coding, const Code* codes, int64_t count, float* values) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const Sums steps = hn::Sub(loadCodes(codes + i), splat(coding.zeroPoint));
    store(hn::Mul(hn::ConvertTo(Tag<float>(), steps), splat(coding.scale)), values + i);
  }
}

inline void quantize(Coding coding, const std::byte* input, int64_t count, std::byte* output) {
  withCodes(coding.type, nullptr, output, [&]<class Code>(const Code*, Code* codes) {
    quantizeAs(coding, reinterpret_cast<const float*>(input), count, codes);
  });
}

inline void dequantize(Coding coding, const std::byte* input, int64_t count, std::byte* output) {
  withCodes(coding.type, input, nullptr, [&]<class Code>(const Code* codes, Code*) {
    dequantizeAs(coding, codes, count, reinterpret_cast<float*>(output));
  });
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
