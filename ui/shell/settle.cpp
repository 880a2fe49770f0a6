#include "ui/shell/settle.h"

#include <QEventLoop>
#include <QTimer>
#include <QWidget>

#include "ui/state/document.h"

namespace lowerdeck {

void settle(QWidget& window, Document& document) {
  // Longer than any delay with which a panel gathers its requests.
  constexpr int kQuietMs = 150;
  QEventLoop loop;
  QTimer quiet;
  quiet.setSingleShot(true);
  const auto restart = [&] { document.isIdle() ? quiet.start(kQuietMs) : quiet.stop(); };
  QObject::connect(&document.jobs(), &JobRunner::changed, &loop, restart);
  QObject::connect(&quiet, &QTimer::timeout, &loop, &QEventLoop::quit);
  window.update();
  restart();
  loop.exec();
}

}  // namespace lowerdeck
