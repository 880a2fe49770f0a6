#include "core/base/task.h"

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <new>
#include <utility>
#include <vector>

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

// TSan cannot see the prebuilt TBB order its threads. With one of these in each stage it knows that
// a stage follows those that ended before it began, and still reports races of those that overlap.
class Handoff {
 public:
  Handoff() { count.load(std::memory_order_acquire); }
  ~Handoff() { end(); }
  static void end() { count.fetch_add(1, std::memory_order_release); }

 private:
  static inline std::atomic<unsigned> count;
};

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
  if (threads == 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index) {
      if (const Merge merge = TRY(work(index))) merge();
      TRY(task.report(stage, index + 1, count));
    }
    return {};
  }

  std::vector<Result<Merge>> underway(2 * static_cast<size_t>(threads));
  int64_t started = 0;
  Result<void> outcome;
  std::atomic<bool> failed = false;
  const auto next = [&](tbb::flow_control& flow) {
    const Handoff handoff;
    if (started == count || failed) flow.stop();
    return started++;
  };
  const auto compute = [&](int64_t index) {
    const Handoff handoff;
    underway[index % underway.size()] = work(index);
    return index;
  };
  const auto merge = [&](int64_t index) {
    const Handoff handoff;
    const Result<Merge> item = std::exchange(underway[index % underway.size()], Merge());
    if (failed) return;
    if (item && *item) (*item)();
    outcome = item ? task.report(stage, index + 1, count) : Failure(item.error());
    failed = !outcome;
  };
  const auto stages = tbb::make_filter<void, int64_t>(tbb::filter_mode::serial_in_order, next) &
                      tbb::make_filter<int64_t, int64_t>(tbb::filter_mode::parallel, compute) &
                      tbb::make_filter<int64_t, void>(tbb::filter_mode::serial_in_order, merge);
  Handoff::end();
  // An exception in an outer loop must not end this one as if it had finished.
  tbb::task_group_context alone(tbb::task_group_context::isolated);
  const auto run = [&] { tbb::parallel_pipeline(underway.size(), stages, alone); };
  if (threads == tbb::this_task_arena::max_concurrency()) {
    // Loops within loops share the threads. One that waits for its inner loop starts no outer item.
    tbb::this_task_arena::isolate(run);
  } else {
    // Without this, TBB refuses to start more threads than there are cores.
    const tbb::global_control allowance(
        tbb::global_control::max_allowed_parallelism,
        static_cast<size_t>(std::max(threads, tbb::info::default_concurrency())));
    tbb::task_arena(threads).execute(run);
  }
  const Handoff handoff;
  return outcome;
}

Result<void> forEachIndex(const Task& task, int64_t count,
                          const std::function<Result<void>(int64_t)>& work) {
  return forEachInOrder(task.quiet(), "", count, [&](int64_t index) -> Result<Merge> {
    TRY(work(index));
    return Merge();
  });
}

}  // namespace lowerdeck
