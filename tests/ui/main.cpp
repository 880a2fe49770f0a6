#include <gtest/gtest.h>

#include <QApplication>
#include <QStandardPaths>
#include <QTemporaryDir>

#include "ui/shell/application.h"
#include "ui/theme/theme.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Tests can type only into Qt's own file dialogs, which must not touch the user's settings.
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QStandardPaths::setTestModeEnabled(true);
  const QTemporaryDir cache;  // Of the programs that tests start.
  qputenv("XDG_CACHE_HOME", cache.path().toLocal8Bit());
  const lowerdeck::Application application(argc, argv);
  QObject::connect(&application, &lowerdeck::Application::failed, [](const QString& message) {
    if (!message.startsWith("Planted")) ADD_FAILURE() << message.toStdString();
  });
  lowerdeck::theme::apply(lowerdeck::theme::Choice::Light);
  return RUN_ALL_TESTS();
}
