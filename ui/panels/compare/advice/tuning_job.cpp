#include "ui/panels/compare/advice/tuning_job.h"

#include <mutex>

#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {

// The search may outlive the job, so it leaves its news here instead of calling back.
struct TuningJob::Mailbox {
  std::mutex mutex;
  Progress progress;
  std::optional<Tuning> tuning;
};

TuningJob::TuningJob(Document& document) : document_(document), lane_(document.jobs()) {
  constexpr int kPollMs = 100;
  poll_.setInterval(kPollMs);
  connect(&poll_, &QTimer::timeout, this, &TuningJob::readMailbox);
}

void TuningJob::start(const TuningGoal& goal) {
  mailbox_ = std::make_shared<Mailbox>();
  stop_ = {};
  progress_ = {};
  tuning_.reset();
  error_.clear();
  // Stopping the lane would drop the result, so the search listens to a stop of its own too.
  lane_.start(
      [conversion = document_.conversion(), goal, mailbox = mailbox_,
       stop = stop_](const Task& lane) mutable {
        const std::stop_callback handOn(lane.stop, [&stop] { stop.request_stop(); });
        const auto report = [&](std::string_view stage, int64_t done, int64_t total) {
          const std::scoped_lock lock(mailbox->mutex);
          mailbox->progress = {qText(stage), done, total};
        };
        return tune(conversion->timeline.source(), conversion->recipe, goal,
                    {stop.get_token(), report, lane.threads}, [&](const Tuning& tuning) {
                      const std::scoped_lock lock(mailbox->mutex);
                      mailbox->tuning = tuning;
                    });
      },
      [this](Result<Tuning> result) {
        poll_.stop();
        if (result) {
          tuning_ = std::move(*result);
        } else {
          error_ = result.error().cancelled ? "Stopped before the first result."
                                            : qText(result.error().message);
        }
        emit tuningChanged();
      });
  poll_.start();
  emit tuningChanged();
}

void TuningJob::stop() {
  stop_.request_stop();
  emit progressed();
}

void TuningJob::readMailbox() {
  std::optional<Tuning> news;
  {
    const std::scoped_lock lock(mailbox_->mutex);
    progress_ = mailbox_->progress;
    news = std::exchange(mailbox_->tuning, std::nullopt);
  }
  emit progressed();
  if (!news) return;
  tuning_ = std::move(news);
  emit tuningChanged();
}

}  // namespace lowerdeck
