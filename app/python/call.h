#pragma once

#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "app/commands/job.h"
#include "core/base/task.h"

namespace lowerdeck::python {

// One long call. It runs on a thread of its own, while the caller's thread watches it through this.
class Call {
 public:
  using Progress = std::tuple<std::string, int64_t, int64_t>;  // Stage, done, total.

  explicit Call(int threads)
      : task_{stop_.get_token(),
              [this](std::string_view stage, int64_t done, int64_t total) {
                const std::scoped_lock lock(mutex_);
                progress_ = {std::string(stage), done, total};
              },
              threads} {}

  const Task& task() const { return task_; }
  void cancel() { stop_.request_stop(); }

  Progress progress() {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }

  void note(std::span<const std::string> texts) {
    const std::scoped_lock lock(mutex_);
    notes_.insert(notes_.end(), texts.begin(), texts.end());
  }
  NoteSink noteSink() { return std::bind_front(&Call::note, this); }

  std::vector<std::string> takeNotes() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(notes_, {});
  }

 private:
  std::stop_source stop_;
  std::mutex mutex_;
  Progress progress_;
  std::vector<std::string> notes_;
  Task task_;
};

}  // namespace lowerdeck::python
