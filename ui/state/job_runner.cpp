#include "ui/state/job_runner.h"

#include <QElapsedTimer>
#include <algorithm>

namespace lowerdeck {
namespace {

constexpr int kProgressIntervalMs = 40;
// Jobs mostly wait for their own parallel loops, and a stopped one must not hold up its successor.
constexpr int kMaxJobs = 32;

}  // namespace

// Only `stop` is touched from the job's thread.
struct JobRunner::Lane::Job {
  const Lane* lane = nullptr;
  std::function<void(std::optional<Error>)> done;
  std::stop_source stop;
  Progress progress;
};

JobRunner::Lane::Lane(JobRunner& runner, QString title)
    : runner_(&runner), title_(std::move(title)) {}

JobRunner::Lane::~Lane() {
  // Listeners may be half destroyed by now, so they hear of it later.
  if (runner_ && runner_->forget(this)) {
    QMetaObject::invokeMethod(runner_, &JobRunner::changed, Qt::QueuedConnection);
  }
}

void JobRunner::Lane::drop() {
  if (runner_ && runner_->forget(this)) emit runner_->changed();
}

bool JobRunner::Lane::isRunning() const {
  return runner_ &&
         std::ranges::any_of(runner_->jobs_, [this](const auto& job) { return job->lane == this; });
}

void JobRunner::Lane::launch(std::function<void(const Task&)> work,
                             std::function<void(std::optional<Error>)> done) {
  JobRunner* runner = runner_;
  CHECK(runner != nullptr);
  runner->forget(this);
  auto job = std::make_shared<Job>(Job{this, std::move(done), {}, {title_}});
  runner->jobs_.push_back(job);
  runner->pool_.start([runner, job, work = std::move(work)] { runner->run(job, work); });
  emit runner->changed();
}

JobRunner::JobRunner(int threads, QObject* parent) : QObject(parent), threads_(threads) {
  pool_.setMaxThreadCount(kMaxJobs);
}

JobRunner::~JobRunner() {
  while (!jobs_.empty()) forget(jobs_.back()->lane);
  pool_.waitForDone();
}

bool JobRunner::isIdle() const { return jobs_.empty(); }

std::optional<Progress> JobRunner::progress() const {
  for (const auto& job : jobs_) {
    if (!job->lane->title_.isEmpty()) return job->progress;
  }
  return std::nullopt;
}

void JobRunner::cancel() {
  const auto shown =
      std::ranges::find_if(jobs_, [](const auto& job) { return !job->lane->title_.isEmpty(); });
  if (shown == jobs_.end()) return;
  // The answer comes at once; the thread winds down on its own.
  (*shown)->stop.request_stop();
  finish(std::shared_ptr(*shown), Error{"Cancelled.", true});
}

void JobRunner::run(const std::shared_ptr<Lane::Job>& job,
                    const std::function<void(const Task&)>& work) {
  QElapsedTimer sinceReport;
  std::string lastStage;
  const auto report = [&](std::string_view stage, int64_t done, int64_t total) {
    const bool recent = sinceReport.isValid() && !sinceReport.hasExpired(kProgressIntervalMs);
    if (recent && stage == lastStage) return;
    sinceReport.start();
    lastStage = stage;
    const Progress progress{QString::fromStdString(lastStage), done, total};
    QMetaObject::invokeMethod(this, [this, job, progress] {
      job->progress = progress;
      emit changed();
    });
  };

  std::optional<Error> error;
  try {
    if (!job->stop.stop_requested()) work(Task{job->stop.get_token(), report, threads_});
  } catch (const std::bad_alloc&) {
    error = Error{"There is not enough memory."};
  } catch (const std::exception& exception) {
    error = Error{exception.what()};
  } catch (...) {
    error = Error{"Internal error: an unknown exception."};
  }
  QMetaObject::invokeMethod(this, [this, job, error] { finish(job, error); });
}

void JobRunner::finish(const std::shared_ptr<Lane::Job>& job, std::optional<Error> error) {
  if (std::erase(jobs_, job) == 0) return;
  job->lane = nullptr;
  std::exchange(job->done, nullptr)(std::move(error));
  emit changed();
}

bool JobRunner::forget(const Lane* lane) {
  const auto found = std::ranges::find(jobs_, lane, &Lane::Job::lane);
  if (found == jobs_.end()) return false;
  Lane::Job& job = **found;
  job.stop.request_stop();
  job.lane = nullptr;
  job.done = nullptr;
  jobs_.erase(found);
  return true;
}

}  // namespace lowerdeck
