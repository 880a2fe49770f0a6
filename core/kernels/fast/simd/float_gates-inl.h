// The logistic function and hard swish, on float32.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// e^x for x up to 0, as 2^n e^r with r within ±ln(2)/2, where six terms of the series leave an
// error of 2e-7. What would be subnormal comes out as about 1e-38.
HWY_INLINE Vector<float> exponentialBelowOne(Vector<float> x) {
  x = hn::Max(x, splat(-87.0F));
  const Sums power = hn::NearestInt(hn::Mul(x, splat(std::numbers::log2e_v<float>)));
  const auto n = hn::ConvertTo(Tag<float>(), power);
  // ln(2) in two parts, of which the first times n is exact.
  constexpr float kCoarse = 0.6875F;
  constexpr auto kFine = static_cast<float>(std::numbers::ln2 - kCoarse);
  const auto r = hn::NegMulAdd(n, splat(kFine), hn::NegMulAdd(n, splat(kCoarse), x));
  auto sum = hn::MulAdd(r, splat(1.0F / 720), splat(1.0F / 120));
  sum = hn::MulAdd(sum, r, splat(1.0F / 24));
  sum = hn::MulAdd(sum, r, splat(1.0F / 6));
  sum = hn::MulAdd(sum, r, splat(0.5F));
  sum = hn::MulAdd(sum, r, splat(1.0F));
  sum = hn::MulAdd(sum, r, splat(1.0F));
  return as<float>(hn::Add(as<int32_t>(sum), hn::ShiftLeft<23>(power)));
}

inline void logistic(const float* input, int64_t count, float* output) {
  const auto one = splat(1.0F);
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto x = load<float>(input + i);
    const auto small = exponentialBelowOne(hn::Neg(hn::Abs(x)));
    store(hn::Div(hn::IfNegativeThenElse(x, small, one), hn::Add(one, small)), output + i);
  }
}

inline void hardSwish(const float* input, int64_t count, float* output) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto x = load<float>(input + i);
    const auto gate = hn::Add(hn::Mul(x, splat(1.0F / 6)), splat(0.5F));
    store(hn::Mul(x, hn::Clamp(gate, splat(0.0F), splat(1.0F))), output + i);
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
