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
// rowAt(i) has row i in each 128 bits.
template <int kBit = 7, class RowAt>
HWY_INLINE Vector<int8_t> lookUpInRows(const RowAt& rowAt, Vector<uint8_t> codes, int first = 0) {
  if constexpr (kBit < 4) {
    return as<int8_t>(hn::TableLookupBytes(rowAt(first), hn::And(codes, splat<uint8_t>(15))));
  } else {
    return hn::IfNegativeThenElse(as<int8_t>(hn::ShiftLeft<7 - kBit>(as<uint16_t>(codes))),
                                  lookUpInRows<kBit - 1>(rowAt, codes, first + (1 << (kBit - 4))),
                                  lookUpInRows<kBit - 1>(rowAt, codes, first));
  }
}

inline void lookUpBytes(const uint8_t* table, const std::byte* input, int64_t count,
                        std::byte* output) {
  for (int64_t i = 0; i < count; i += kVectorBytes) {
    if constexpr (kHasByteInstructions) {
      store(lookUpInHalves(table, load<uint8_t>(input + i)), output + i);
    } else {
      const auto rowAt = [table](int row)
                             HWY_ATTR { return hn::LoadDup128(Tag<uint8_t>(), table + 16 * row); };
      store(lookUpInRows(rowAt, load<uint8_t>(input + i)), output + i);
    }
  }
}

// Transposes the 16 × 16 bytes in each 128 bits.
HWY_INLINE void transposeBytes(Vector<uint8_t> (&rows)[kSquareSide]) {
  HWY_UNROLL(4)
  for (int round = 0; round < 4; ++round) {
    Vector<uint8_t> mixed[kSquareSide];
    HWY_UNROLL(8)
    for (int i = 0; i < kSquareSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(Tag<uint8_t>(), rows[i], rows[i + kSquareSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(Tag<uint8_t>(), rows[i], rows[i + kSquareSide / 2]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kSquareSide; ++i) rows[i] = mixed[i];
  }
}

// Once transposed, each 128 bits hold one column, and so need one table.
inline void lookUpByColumn(const std::byte* tables, const std::byte* input, int64_t width,
                           std::byte* output) {
  for (int64_t first = 0; first < width; first += kVectorBytes) {
    Vector<uint8_t> square[kSquareSide];
    HWY_UNROLL(16)
    for (int i = 0; i < kSquareSide; ++i) square[i] = load<uint8_t>(input + i * width + first);
    transposeBytes(square);
    HWY_UNROLL(1)
    for (Vector<uint8_t>& codes : square) {
      const auto rowAt = [tables](int row)
                             HWY_ATTR { return load<uint8_t>(tables + row * kVectorBytes); };
      codes = as<uint8_t>(lookUpInRows(rowAt, codes));
      tables += kSquareSide * kVectorBytes;
      __builtin_prefetch(input + (&codes - square + 2 * kSquareSide) * width + first);
    }
    transposeBytes(square);
    HWY_UNROLL(16)
    for (int i = 0; i < kSquareSide; ++i) store(square[i], output + i * width + first);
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
HWY_INLINE Vector<float> loadReals(Coding coding, const Code* codes) {
  const Sums steps = hn::Sub(loadCodes(codes), splat(coding.zeroPoint));
  return hn::Mul(hn::ConvertTo(Tag<float>(), steps), splat(coding.scale));
}

template <class Code>
void dequantizeAs(Coding coding, const Code* codes, int64_t count, float* values) {
  for (int64_t i = 0; i < count; i += kLanes) store(loadReals(coding, codes + i), values + i);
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
