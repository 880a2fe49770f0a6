#include "core/base/task.h"

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <new>
#include <optional>

namespace lowerdeck {
namespace {

// Left to itself, TBB lets its threads end while the libraries free their static data. With Qt's,
// that now and then corrupts the heap.
struct WorkerJoiner {
  ~WorkerJoiner() {
    tbb::task_scheduler_handle workers{tbb::attach{}};
    tbb::finalize(workers, std::nothrow);
  }
};

// The main thread's objects are destroyed before any static one.
[[maybe_unused]] const bool kJoinsWorkersAtExit = [] {
  [[maybe_unused]] thread_local const WorkerJoiner kJoiner;
  return true;
}();

}  // namespace

Result<void> Task::report(std::string_view stage, int64_t done, int64_t total) const {
  if (stop.stop_requested()) return Failure(Error{"Cancelled.", true});
  if (onProgress) onProgress(stage, done, total);
  return {};
}

Result<void> forEachInOrder(const Task& task, std::string_view stage, int64_t count,
                            const std::function<Result<Merge>(int64_t)>& work) {
  TRY(task.report(stage, 0, count));
  const int threads = task.threads > 0 ? task.threads : tbb::info::default_concurrency();
  // Without this, TBB refuses to start more threads than there are cores.
  const tbb::global_control allowance(
      tbb::global_control::max_allowed_parallelism,
      static_cast<size_t>(std::max(threads, tbb::info::default_concurrency())));

  int64_t started = 0;
  int64_t merged = 0;
  Result<void> outcome;
  std::atomic<bool> failed = false;
  const auto next = [&](tbb::flow_control& flow) {
    if (started == count || failed) flow.stop();
    return started++;
  };
  const auto merge = [&](const Result<Merge>& item) {
    if (failed) return;
    if (item && *item) (*item)();
    outcome = item ? task.report(stage, ++merged, count) : Failure(item.error());
    failed = !outcome;
  };
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(
        2 * static_cast<size_t>(threads),
        tbb::make_filter<void, int64_t>(tbb::filter_mode::serial_in_order, next) &
            tbb::make_filter<int64_t, Result<Merge>>(tbb::filter_mode::parallel, work) &
            tbb::make_filter<Result<Merge>, void>(tbb::filter_mode::serial_in_order, merge));
  });
  return outcome;
}

}  // namespace lowerdeck
