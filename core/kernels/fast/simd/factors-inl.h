// The multiply-add of each kind of factors. Floats travel as the bits of Sums.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

template <Factors kFactors>
HWY_INLINE Sums multiplyAdd(Sums inputs, Sums weights, Sums sums) {
  if constexpr (kFactors == Factors::Quads) {
    return hn::SumOfMulQuadAccumulate(kSums, as<uint8_t>(inputs), as<int8_t>(weights), sums);
  } else if constexpr (kFactors == Factors::Pairs) {
    return hn::Add(sums, hn::WidenMulPairwiseAdd(kSums, as<int16_t>(inputs), as<int16_t>(weights)));
  } else if constexpr (kFactors == Factors::FusedFloats) {
    return as<int32_t>(hn::MulAdd(as<float>(inputs), as<float>(weights), as<float>(sums)));
  } else {
    return as<int32_t>(hn::Add(as<float>(sums), hn::Mul(as<float>(inputs), as<float>(weights))));
  }
}

// As FloatProduct::finish().
HWY_INLINE Vector<float> finishFloats(Sums sums, const int32_t* bias, Bounds bounds) {
  return clampedTo(bounds, hn::Add(as<float>(sums), as<float>(hn::Load(kSums, bias))));
}

inline int64_t multiplyInRegisters(int64_t rounds) {
  constexpr Factors kFactors = kHasByteInstructions ? Factors::Quads : Factors::Pairs;
  constexpr int kCount = 12;
  Sums sums[kCount];
  HWY_UNROLL(12)
  for (int i = 0; i < kCount; ++i) sums[i] = splat(static_cast<int32_t>(rounds + i));
  const Sums weights = splat(static_cast<int32_t>(rounds));
  for (int64_t round = 0; round < rounds; ++round) {
    // Each sum is its own input, so that no product can be made before the loop.
    HWY_UNROLL(12)
    for (Sums& sum : sums) sum = multiplyAdd<kFactors>(sum, weights, sum);
  }
  Sums total = weights;
  HWY_UNROLL(12)
  for (const Sums sum : sums) total = hn::Xor(total, sum);
  hwy::PreventElision(hn::GetLane(total));
  return rounds * kCount * kLanes * factorsPerUnit(kFactors);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
