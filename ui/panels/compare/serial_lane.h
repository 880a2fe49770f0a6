#pragma once

#include <functional>
#include <utility>

#include "ui/state/job_runner.h"

namespace lowerdeck {

// A lane for work that cannot be stopped midway. One job runs at a time, and of the requests that
// come meanwhile only the latest is kept. Only the latest request's `done` is called.
class SerialLane {
 public:
  explicit SerialLane(JobRunner& runner) : lane_(runner) {}

  template <class Work, class Done>
  void start(Work work, Done done) {
    waiting_ = [this, work = std::move(work), done = std::move(done), request = ++latest_] {
      lane_.start(work, [this, done, request](auto&& result) {
        if (request == latest_) return done(std::forward<decltype(result)>(result));
        startWaiting();
      });
    };
    if (!lane_.isRunning()) startWaiting();
  }

  bool isRunning() const { return lane_.isRunning(); }

  void drop() {
    ++latest_;
    waiting_ = nullptr;
  }

 private:
  void startWaiting() {
    if (waiting_) std::exchange(waiting_, nullptr)();
  }

  std::function<void()> waiting_;
  int64_t latest_ = 0;
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
