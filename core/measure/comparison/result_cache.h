#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/base/fingerprint.h"
#include "core/measure/parts.h"

namespace lowerdeck {

// What comparisons worked out, for the next one: after a change to one layer, only that layer and
// what follows it run again. Everything is filed under a fingerprint of what it was computed from,
// so nothing here goes stale. Any thread may use it.
class ResultCache {
 public:
  using Tensors = std::unordered_map<Fingerprint, Tensor>;
  static constexpr int64_t kDefaultBudget = int64_t{192} << 20;
  static constexpr int64_t kEntryBytes = 200;  // What a tensor costs beside its elements.

  // The budget is for tensors, in bytes. The first samples get it.
  explicit ResultCache(int64_t budget = kDefaultBudget) : budget_(budget) {}

  int64_t budget() const { return budget_; }
  int64_t bytes() const;

  // A layer's error over all samples.
  std::optional<TensorErrors> findError(Fingerprint key) const;
  void keepError(Fingerprint key, const TensorErrors& error);

  // What the last comparison left of one sample. Never null.
  std::shared_ptr<const Tensors> tensorsOf(int64_t sample) const;
  void keepTensors(int64_t sample, Tensors tensors);

 private:
  void forget(int64_t sample);

  int64_t budget_;
  mutable std::mutex mutex_;
  int64_t bytes_ = 0;
  std::unordered_map<Fingerprint, TensorErrors> errors_;
  std::map<int64_t, std::shared_ptr<const Tensors>> samples_;
};

}  // namespace lowerdeck
