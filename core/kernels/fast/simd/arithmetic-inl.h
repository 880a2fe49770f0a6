// Carries out a SumPass, a LinearSumPass or a MultiplyPass, four vectors at a time.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// A Rescaling with one table.
class Rescaler {
 public:
  HWY_INLINE explicit Rescaler(const Rescaling& rescaling)
      : form_(rescaling.form), table_(rescaling.table(0)) {}

  template <size_t kCount>
  HWY_INLINE void operator()(Sums (&sums)[kCount]) const {
    HWY_UNROLL(4)
    for (Sums& sum : sums) sum = hn::Add(sum, rowOf(table_, RescaleRow::Start));
    rescaleAll(form_, table_, sums);
  }

 private:
  RescaleForm form_;
  const int32_t* table_;
};

template <class Code>
void addAs(const SumPass& pass, const Code* coarse, const Code* fine, int64_t count, Code* output) {
  const Rescaler rescaleFine(pass.fine);
  const Rescaler rescaleOutput(pass.output);
  const EncoderOf<Code> encoder(pass.encoding);
  const Sums bits = splat(pass.bits);
  const Sums factor = splat(pass.coarseFactor);
  const bool subtracts = pass.subtractsFine;
  for (int64_t i = 0; i < count; i += 4 * kLanes) {
    Sums sums[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) sums[v] = hn::Shl(loadCodes(fine + i + v * kLanes), bits);
    rescaleFine(sums);
    if (subtracts) {
      HWY_UNROLL(4)
      for (Sums& sum : sums) sum = hn::Neg(sum);
    }
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) {
      sums[v] = hn::MulAdd(loadCodes(coarse + i + v * kLanes), factor, sums[v]);
    }
    rescaleOutput(sums);
    storeCodes(encoder, sums, output + i);
  }
}

template <class Code>
void multiplyAs(const MultiplyPass& pass, const Code* first, const Code* second, int64_t count,
                Code* output) {
  const Rescaler rescaleProduct(pass.product);
  const bool keepsPositives = pass.positive.has_value();
  const Rescaler rescalePositive(keepsPositives ? *pass.positive : pass.product);
  const EncoderOf<Code> encoder(pass.encoding);
  const Sums firstZero = splat(pass.firstZeroPoint);
  const Sums secondZero = splat(pass.secondZeroPoint);
  for (int64_t i = 0; i < count; i += 4 * kLanes) {
    Sums values[4];
    Sums steps[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) {
      values[v] = hn::Sub(loadCodes(first + i + v * kLanes), firstZero);
      steps[v] = hn::Mul(values[v], hn::Sub(loadCodes(second + i + v * kLanes), secondZero));
    }
    rescaleProduct(steps);
    if (keepsPositives) {
      Sums kept[4] = {values[0], values[1], values[2], values[3]};
      rescalePositive(kept);
      HWY_UNROLL(4)
      for (int v = 0; v < 4; ++v) steps[v] = hn::IfNegativeThenElse(values[v], steps[v], kept[v]);
    }
    storeCodes(encoder, steps, output + i);
  }
}

inline void add(const SumPass& pass, const std::byte* coarse, const std::byte* fine, int64_t count,
                std::byte* output) {
  withCodes(pass.encoding.type, coarse, output, [&]<class Code>(const Code* from, Code* to) {
    addAs(pass, from, reinterpret_cast<const Code*>(fine), count, to);
  });
}

inline void addLinearly(const LinearSumPass& pass, const std::byte* first, const std::byte* second,
                        int64_t count, std::byte* output) {
  const ByteEncoder encoder(pass.encoding);
  const Sums firstFactor = splat(pass.firstFactor);
  const Sums secondFactor = splat(pass.secondFactor);
  const Sums offset = splat(pass.offset);
  const Sums shift = splat(pass.shift);
  for (int64_t i = 0; i < count; i += 4 * kLanes) {
    Sums steps[4];
    HWY_UNROLL(4)
    for (int v = 0; v < 4; ++v) {
      const Sums x = loadCodes(reinterpret_cast<const int8_t*>(first) + i + v * kLanes);
      const Sums y = loadCodes(reinterpret_cast<const int8_t*>(second) + i + v * kLanes);
      steps[v] = hn::Shr(hn::MulAdd(x, firstFactor, hn::MulAdd(y, secondFactor, offset)), shift);
    }
    storeCodes(encoder, steps, output + i);
  }
}

inline void multiplyElements(const MultiplyPass& pass, const std::byte* first,
                             const std::byte* second, int64_t count, std::byte* output) {
  withCodes(pass.encoding.type, first, output, [&]<class Code>(const Code* from, Code* to) {
    multiplyAs(pass, from, reinterpret_cast<const Code*>(second), count, to);
  });
}

template <FloatOperation kOperation>
void combineFloatsAs(Bounds bounds, const std::byte* first, const std::byte* second, int64_t count,
                     std::byte* output) {
  for (int64_t i = 0; i < 4 * count; i += kVectorBytes) {
    const auto x = load<float>(first + i);
    const auto y = load<float>(second + i);
    const auto result = kOperation == FloatOperation::Add        ? hn::Add(x, y)
                        : kOperation == FloatOperation::Subtract ? hn::Sub(x, y)
                                                                 : hn::Mul(x, y);
    store(clampedTo(bounds, result), output + i);
  }
}

inline void combineFloats(FloatOperation operation, Bounds bounds, const std::byte* first,
                          const std::byte* second, int64_t count, std::byte* output) {
  using enum FloatOperation;
  const auto loop = operation == Add        ? combineFloatsAs<Add>
                    : operation == Subtract ? combineFloatsAs<Subtract>
                                            : combineFloatsAs<Multiply>;
  loop(bounds, first, second, count, output);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
