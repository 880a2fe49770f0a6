#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

#include "core/base/result.h"

namespace lowerdeck {

// What long work is given: a cancellation token, a progress callback and a thread budget.
struct Task {
  std::stop_token stop;
  // May be called from any thread, one call at a time. A total of 0 means unknown.
  std::function<void(std::string_view stage, int64_t done, int64_t total)> onProgress;
  int threads = 0;  // 0 is one for each core.

  // For a part of the work whose progress nobody is to hear of.
  Task quiet() const { return {.stop = stop, .threads = threads}; }

  // Reports progress, and fails with a cancelled error once a stop was requested.
  Result<void> report(std::string_view stage, int64_t done = 0, int64_t total = 0) const;
};

// What is left of one item's work: the part that touches shared state.
using Merge = std::function<void()>;

// Runs work(0) ... work(count - 1) in parallel, and each returned Merge alone and in index order,
// so that sums do not depend on the thread count. Only a few items are in flight at a time.
// Stops at the first item, by index, that fails.
Result<void> forEachInOrder(const Task& task, std::string_view stage, int64_t count,
                            const std::function<Result<Merge>(int64_t)>& work);

// The same for work that shares nothing, and is too short to report.
Result<void> forEachIndex(const Task& task, int64_t count,
                          const std::function<Result<void>(int64_t)>& work);

}  // namespace lowerdeck
