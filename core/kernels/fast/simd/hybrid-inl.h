// What a dynamic-range layer does before and after its products.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

// Of the numbers and 0. It passes NaN over.
HWY_INLINE Bounds rangeOfImage(const float* values, int64_t count) {
  const Tag<float> tag;
  // The bits of floats that are not negative sort as integers, which have a quicker maximum.
  Sums below = hn::Zero(kSums);
  Sums above = below;
  const auto take = [&](Vector<float> x) HWY_ATTR {
    const auto number = hn::IfThenZeroElse(hn::IsNaN(x), x);
    below = hn::Max(below, as<int32_t>(hn::Neg(number)));
    above = hn::Max(above, as<int32_t>(number));
  };
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) take(load<float>(values + i));
  take(hn::IfThenElseZero(hn::FirstN(tag, count - i), load<float>(values + i)));
  return {0 - std::bit_cast<float>(hn::ReduceMax(kSums, below)),
          std::bit_cast<float>(hn::ReduceMax(kSums, above))};
}

inline float roundImage(const float* values, int64_t count, bool asymmetric, int16_t* codes) {
  const reference::DynamicCoding coding =
      reference::dynamicCodingOf(rangeOfImage(values, count), asymmetric);
  // An infinity can make the limits NaN, and then every code is 0.
  const Sums lowest = nearestSteps(splat(coding.lowest));
  const Sums highest = nearestSteps(splat(coding.highest));
  const auto codesAt = [&](int64_t i) HWY_ATTR {
    const auto steps = hn::Mul(load<float>(values + i), splat(coding.stepsPerUnit));
    return hn::Min(hn::Max(nearestSteps(steps), lowest), highest);
  };
  for (int64_t i = 0; i < count; i += 2 * kLanes) {
    store(hn::OrderedDemote2To(Tag<int16_t>(), codesAt(i), codesAt(i + kLanes)), codes + i);
  }
  return coding.scale;
}

inline void scaleSums(const HybridPass& pass, float inputScale, int64_t pixels, std::byte* sums) {
  const int64_t channels = pass.channels;
  const float* weightScales = pass.weightScales.data();
  const float* bias = pass.bias.data();
  const bool inTurn = pass.scalesInTurn;
  const Bounds bounds = pass.bounds;
  const auto scale = splat(inputScale);
  for (int64_t pixel = 0; pixel < pixels; ++pixel, sums += 4 * channels) {
    for (int64_t c = 0; c < channels; c += kLanes) {
      const auto sum = hn::ConvertTo(Tag<float>(), load<int32_t>(sums + 4 * c));
      const auto weight = load<float>(weightScales + c);
      const auto scaled =
          inTurn ? hn::Mul(hn::Mul(sum, weight), scale) : hn::Mul(sum, hn::Mul(weight, scale));
      storeFirst(clampedTo(bounds, hn::Add(scaled, load<float>(bias + c))), channels - c,
                 sums + 4 * c);
    }
  }
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
