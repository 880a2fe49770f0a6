#include "ui/shell/desktop/desktop_scheme.h"

#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusReply>
#include <QEventLoop>
#include <QTimer>

#include "ui/theme/scheme.h"

namespace lowerdeck {
namespace {

constexpr const char* kPortal = "org.freedesktop.portal.Desktop";
constexpr const char* kPortalPath = "/org/freedesktop/portal/desktop";
constexpr const char* kPortalSettings = "org.freedesktop.portal.Settings";
constexpr const char* kAppearance = "org.freedesktop.appearance";
constexpr const char* kColorScheme = "color-scheme";

}  // namespace

DesktopScheme::DesktopScheme(QObject* parent)
    : DesktopScheme(QDBusConnection::sessionBus(), parent) {}

DesktopScheme::DesktopScheme(QDBusConnection bus, QObject* parent) : QObject(parent) {
  // The window waits, so that it does not flash in the other theme.
  constexpr int kPatienceMs = 300;
  qRegisterMetaType<QDBusVariant>();  // The slot's types are looked up by name.
  bus.connect({}, kPortalPath, kPortalSettings, "SettingChanged", this,
              SLOT(follow(QString, QString, QDBusVariant)));
  QDBusMessage read = QDBusMessage::createMethodCall(kPortal, kPortalPath, kPortalSettings, "Read");
  read << QString(kAppearance) << QString(kColorScheme);
  // A portal that has to be started first answers late, and is followed then.
  const auto* answer = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
  connect(answer, &QDBusPendingCallWatcher::finished, this, [this, answer] {
    const QDBusReply<QVariant> reply = answer->reply();
    // Read wraps its answer twice.
    if (reply.isValid()) follow(kAppearance, kColorScheme, reply.value().value<QDBusVariant>());
  });
  if (!bus.isConnected()) return;
  QEventLoop waiting;
  connect(answer, &QDBusPendingCallWatcher::finished, &waiting, &QEventLoop::quit);
  QTimer::singleShot(kPatienceMs, &waiting, &QEventLoop::quit);
  waiting.exec();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void DesktopScheme::follow(const QString& group, const QString& key, const QDBusVariant& value) {
  constexpr uint kPrefersDark = 1;
  if (group == kAppearance && key == kColorScheme)
    theme::setSystemDark(value.variant().toUInt() == kPrefersDark);
}

}  // namespace lowerdeck
