#pragma once

#include <string_view>
#include <vector>

#include "core/run/checks/step_check.h"

namespace lowerdeck {

// What a step check feeds to a region. Each value gets one tensor, which both sides of the step
// see, and a value that derives from another gets that one's numbers.
class RegionInputs {
 public:
  // In the order in which to try them: a sample's activations if all were captured, seeded values
  // of both signs, and seeded values that Sqrt, Log and indexing accept.
  static std::vector<RegionInputs> candidates(const Graph& region, const Captured& captured);

  Result<Tensor> get(const Value& value);
  std::string_view description() const;

 private:
  enum class Kind { Sample, Wide, Safe };
  RegionInputs(Kind kind, const Graph& region, const Captured& captured);

  std::optional<Tensor> findKnown(const Value& value) const;
  Result<Tensor> seed(const Value& value) const;

  Kind kind_;
  bool divides_;        // Then integers must not be zero.
  bool trustsLengths_;  // ONNX Runtime's own operators read past their data for made-up ones.
  int64_t freeSize_;
  const Captured* captured_;
  Captured given_;
};

}  // namespace lowerdeck
