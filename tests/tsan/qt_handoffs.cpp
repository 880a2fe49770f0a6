// Qt is not built with TSan, which therefore cannot see it pass work between threads. The linker
// sends the calls that do so through here (--wrap), where an atomic stands for each of Qt's queues.
#include <QCoreApplication>
#include <QThreadPool>
#include <atomic>
#include <functional>
#include <utility>

namespace lowerdeck::test {
namespace {

struct Handoff {
  void give() { count.fetch_add(1, std::memory_order_release); }
  void take() const { count.load(std::memory_order_acquire); }

  std::atomic<unsigned> count;
};
Handoff started;
Handoff ended;
Handoff posted;

class SeenWork : public QRunnable {
 public:
  explicit SeenWork(std::function<void()> work) : work_(std::move(work)) {}

  void run() override {
    started.take();
    std::exchange(work_, nullptr)();
    ended.give();
  }

 private:
  std::function<void()> work_;
};

class CallWatcher : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* /*receiver*/, QEvent* event) override {
    if (event->type() == QEvent::MetaCall) posted.take();
    return false;
  }
};

void watchCalls() { qApp->installEventFilter(new CallWatcher(qApp)); }
Q_COREAPP_STARTUP_FUNCTION(watchCalls)

}  // namespace

void seenStart(QThreadPool* pool, std::function<void()> work, int priority) asm("__wrap_" QT_START);
void seenStart(QThreadPool* pool, std::function<void()> work, int priority) {
  auto* runnable = new SeenWork(std::move(work));
  started.give();
  pool->start(runnable, priority);
}

bool realWait(QThreadPool* pool, int milliseconds) asm("__real_" QT_WAIT);
bool seenWait(QThreadPool* pool, int milliseconds) asm("__wrap_" QT_WAIT);
bool seenWait(QThreadPool* pool, int milliseconds) {
  const bool done = realWait(pool, milliseconds);
  ended.take();
  return done;
}

bool realInvoke(QObject* to, void* call, Qt::ConnectionType type,
                void* result) asm("__real_" QT_INVOKE);
bool seenInvoke(QObject* to, void* call, Qt::ConnectionType type,
                void* result) asm("__wrap_" QT_INVOKE);
bool seenInvoke(QObject* to, void* call, Qt::ConnectionType type, void* result) {
  posted.give();
  return realInvoke(to, call, type, result);
}

}  // namespace lowerdeck::test
