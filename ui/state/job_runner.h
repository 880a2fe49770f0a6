#pragma once

#include <QObject>
#include <QPointer>
#include <QString>
#include <QThreadPool>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "core/base/task.h"

namespace lowerdeck {

struct Progress {
  QString stage;
  int64_t done = 0;
  int64_t total = 0;  // 0 is unknown.
};

// Owns the window's threads. A snapshot goes in, and a value comes out on the window's thread.
// Each job runs in a lane, where the latest request wins.
class JobRunner : public QObject {
  Q_OBJECT

 public:
  // Has one job at a time. Keep it as a member of whatever the job's `done` touches: once a lane
  // is destroyed or given a newer job, the old one is stopped and its `done` is never called.
  class Lane {
   public:
    // A lane with a title is the user's business: the status bar shows its progress, and Cancel
    // stops it. One without is for quick work such as a drawing.
    explicit Lane(JobRunner& runner, QString title = {});

    // Runs `Result<T> work(const Task&)` on another thread, so it must hold copies of all that it
    // reads; then `done(Result<T>)` on this one. An exception arrives as an error, and a job that
    // the user cancelled as an error with `cancelled` set.
    template <class Work, class Done>
    void start(Work work, Done done) {
      using Value = std::invoke_result_t<Work&, const Task&>;
      auto value = std::make_shared<std::optional<Value>>();
      launch([value, work = std::move(work)](const Task& task) mutable { *value = work(task); },
             [value, done = std::move(done)](std::optional<Error> error) mutable {
               done(error ? Value(Failure(std::move(*error))) : std::move(**value));
             });
    }

    // Stops the job without calling its `done`.
    void drop();
    bool isRunning() const;

    ~Lane();
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

   private:
    friend JobRunner;
    struct Job;

    void launch(std::function<void(const Task&)> work,
                std::function<void(std::optional<Error>)> done);

    QPointer<JobRunner> runner_;
    QString title_;
  };

  // `threads` is each job's budget; 0 is one for each core.
  explicit JobRunner(int threads = 0, QObject* parent = nullptr);
  // Stops every job and waits for it. No `done` is called.
  ~JobRunner() override;

  // No lane has a job, and no `done` is waiting to be called.
  bool isIdle() const;
  // Of the oldest running job whose lane has a title.
  std::optional<Progress> progress() const;
  // Stops that job, and no other.
  void cancel();

 signals:
  // A job started, made progress or ended.
  void changed();

 private:
  void run(const std::shared_ptr<Lane::Job>& job, const std::function<void(const Task&)>& work);
  void finish(const std::shared_ptr<Lane::Job>& job, std::optional<Error> error);
  bool forget(const Lane* lane);

  int threads_;
  std::vector<std::shared_ptr<Lane::Job>> jobs_;  // Those whose `done` is still wanted.
  QThreadPool pool_;
};

}  // namespace lowerdeck
