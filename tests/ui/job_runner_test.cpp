#include "ui/state/job_runner.h"

#include <QThread>
#include <atomic>
#include <latch>

#include "tests/ui/window_fixture.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

// Work that says when it has begun, and ends only once it is stopped.
struct EndlessWork {
  std::latch started{1};
  std::atomic<bool> stopped = false;

  auto work() {
    return [this](const Task& task) -> Result<int> {
      must(task.report("Waiting", 3, 10));
      started.count_down();
      while (!task.stop.stop_requested()) QThread::msleep(1);
      stopped = true;
      return -1;
    };
  }
};

auto giving(int value) {
  return [value](const Task&) -> Result<int> { return value; };
}

void neverCalled(const Result<int>& /*result*/) { ADD_FAILURE() << "A dropped job answered."; }

TEST(JobRunner, WorksOnAnotherThreadAndAnswersOnThisOne) {
  JobRunner runner(3);
  JobRunner::Lane lane(runner);
  QThread* answeredOn = nullptr;
  lane.start(
      [](const Task& task) -> Result<QThread*> {
        EXPECT_EQ(task.threads, 3);
        return QThread::currentThread();
      },
      [&](const Result<QThread*>& workedOn) {
        EXPECT_NE(*workedOn, QThread::currentThread());
        answeredOn = QThread::currentThread();
      });
  EXPECT_FALSE(runner.isIdle());
  waitUntil([&] { return runner.isIdle(); });
  EXPECT_EQ(answeredOn, QThread::currentThread());
}

TEST(JobRunner, TheLatestRequestOfEachLaneWins) {
  EndlessWork first;
  JobRunner runner;
  JobRunner::Lane lane(runner);
  JobRunner::Lane other(runner);
  std::vector<int> answers;
  const auto keep = [&](const Result<int>& result) { answers.push_back(*result); };

  lane.start(first.work(), keep);
  first.started.wait();
  other.start(giving(1), keep);
  lane.start(giving(2), keep);
  lane.start(giving(3), keep);
  waitUntil([&] { return runner.isIdle() && first.stopped; });

  EXPECT_THAT(answers, testing::UnorderedElementsAre(1, 3));
}

TEST(JobRunner, ShowsAndCancelsOnlyLanesWithATitle) {
  EndlessWork quietWork;
  EndlessWork titledWork;
  JobRunner runner;
  JobRunner::Lane quiet(runner);
  JobRunner::Lane titled(runner, "Converting");
  std::vector<bool> cancelled;

  quiet.start(quietWork.work(), neverCalled);
  quietWork.started.wait();
  EXPECT_FALSE(runner.progress());
  titled.start(titledWork.work(), [&](const Result<int>& result) {
    cancelled.push_back(!result && result.error().cancelled);
  });
  EXPECT_EQ(runner.progress()->stage, "Converting");
  waitUntil([&] { return runner.progress()->stage == "Waiting"; });
  EXPECT_EQ(runner.progress()->done, 3);
  EXPECT_EQ(runner.progress()->total, 10);

  runner.cancel();
  waitUntil([&] { return titledWork.stopped.load(); });

  EXPECT_THAT(cancelled, ElementsAre(true));
  EXPECT_TRUE(quiet.isRunning());
  EXPECT_FALSE(runner.progress());
}

TEST(JobRunner, CancelStopsTheJobOnShowAndNoOther) {
  EndlessWork comparing;
  EndlessWork exporting;
  JobRunner runner;
  JobRunner::Lane first(runner, "Comparing");
  JobRunner::Lane second(runner, "Exporting");
  first.start(comparing.work(), [](const Result<int>&) {});
  second.start(exporting.work(), neverCalled);
  comparing.started.wait();
  exporting.started.wait();

  runner.cancel();
  waitUntil([&] { return comparing.stopped.load(); });

  EXPECT_FALSE(first.isRunning());
  EXPECT_TRUE(second.isRunning());
  EXPECT_FALSE(exporting.stopped);
}

TEST(JobRunner, AnExceptionBecomesAnError) {
  JobRunner runner;
  JobRunner::Lane lane(runner);
  std::string message;
  lane.start([](const Task&) -> Result<int> { throw std::runtime_error("out of luck"); },
             [&](const Result<int>& result) { message = errorOf(result); });
  waitUntil([&] { return runner.isIdle(); });
  EXPECT_EQ(message, "out of luck");
}

TEST(JobRunner, ADestroyedLaneStopsItsJobAndHearsNothing) {
  EndlessWork work;
  JobRunner runner;
  {
    JobRunner::Lane lane(runner);
    lane.start(work.work(), neverCalled);
    work.started.wait();
  }
  waitUntil([&] { return work.stopped.load(); });
  EXPECT_TRUE(runner.isIdle());
}

TEST(JobRunner, DestructionStopsItsJobsAndWaitsForThem) {
  EndlessWork work;
  auto runner = std::make_unique<JobRunner>();
  JobRunner::Lane lane(*runner);
  lane.start(work.work(), neverCalled);
  work.started.wait();

  runner.reset();

  EXPECT_TRUE(work.stopped);
  QApplication::processEvents();
  EXPECT_FALSE(lane.isRunning());
}

}  // namespace
}  // namespace lowerdeck::test
