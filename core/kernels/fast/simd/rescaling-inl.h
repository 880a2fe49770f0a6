// Rescales vectors of sums by a table of rescaling.h.

namespace lowerdeck::kernels::fast::HWY_NAMESPACE {

template <class T = int32_t>
HWY_INLINE Vector<T> rowOf(const int32_t* table, RescaleRow row) {
  return as<T>(hn::Load(kSums, table + static_cast<int64_t>(row) * kLanes));
}

template <class T>
HWY_INLINE Vector<T> oddLanesDown(Sums sums) {
  return as<T>(hn::DupOdd(sums));
}

// `sum` includes the table's start, here and below.
template <RescaleForm kForm>
HWY_INLINE Sums rescaleQuickly(const int32_t* table, Sums sum) {
  using enum RescaleRow;
  const auto even = hn::Add(hn::MulEven(as<uint32_t>(sum), rowOf<uint32_t>(table, Multiplier)),
                            rowOf<uint64_t>(table, EvenOffset));
  const auto odd =
      hn::Add(hn::MulEven(oddLanesDown<uint32_t>(sum), rowOf<uint32_t>(table, OddMultiplier)),
              rowOf<uint64_t>(table, OddOffset));
  Sums high = hn::InterleaveOdd(kSums, as<int32_t>(even), as<int32_t>(odd));
  if constexpr (kForm == RescaleForm::TiesAway) high = hn::Sub(high, hn::BroadcastSignBit(sum));
  return hn::Shr(high, rowOf(table, Shift));
}

// The general form's products, to which a 64-bit sum adds each of its runs.
class WideProducts {
 public:
  HWY_INLINE explicit WideProducts(const int32_t* table)
      : table_(table),
        even_(rowOf<int64_t>(table, RescaleRow::EvenOffset)),
        odd_(rowOf<int64_t>(table, RescaleRow::OddOffset)) {}

  HWY_INLINE void add(Sums sum) {
    even_ = hn::Add(even_, hn::MulEven(sum, rowOf(table_, RescaleRow::Multiplier)));
    odd_ = hn::Add(
        odd_, hn::MulEven(oddLanesDown<int32_t>(sum), rowOf(table_, RescaleRow::OddMultiplier)));
  }
  HWY_INLINE void breakTies(Sums sum) {
    const auto ties = as<uint64_t>(hn::And(sum, rowOf(table_, RescaleRow::Tie)));
    even_ = hn::Sub(even_, as<int64_t>(hn::And(ties, splat<uint64_t>(0xFFFFFFFF))));
    odd_ = hn::Sub(odd_, as<int64_t>(hn::ShiftRight<32>(ties)));
  }
  HWY_INLINE Sums shifted() const {
    return hn::InterleaveEven(
        kSums, as<int32_t>(hn::Shr(even_, rowOf<int64_t>(table_, RescaleRow::EvenShift))),
        as<int32_t>(hn::Shr(odd_, rowOf<int64_t>(table_, RescaleRow::OddShift))));
  }

 private:
  const int32_t* table_;
  Vector<int64_t> even_;
  Vector<int64_t> odd_;
};

HWY_INLINE Sums rescaleGenerally(const int32_t* table, Sums sum) {
  WideProducts products(table);
  products.add(hn::Shl(sum, rowOf(table, RescaleRow::Shift)));
  products.breakTies(sum);
  return products.shifted();
}

template <size_t kCount>
HWY_INLINE void rescaleAllQuickly(RescaleForm form, const int32_t* table, Sums (&sums)[kCount]) {
  if (form == RescaleForm::TiesUp) {
    HWY_UNROLL(8)
    for (Sums& sum : sums) sum = rescaleQuickly<RescaleForm::TiesUp>(table, sum);
  } else {
    HWY_UNROLL(8)
    for (Sums& sum : sums) sum = rescaleQuickly<RescaleForm::TiesAway>(table, sum);
  }
}

template <size_t kCount>
HWY_INLINE void rescaleAll(RescaleForm form, const int32_t* table, Sums (&sums)[kCount]) {
  if (form != RescaleForm::General) return rescaleAllQuickly(form, table, sums);
  HWY_UNROLL(8)
  for (Sums& sum : sums) sum = rescaleGenerally(table, sum);
}

}  // namespace lowerdeck::kernels::fast::HWY_NAMESPACE
