#include "ui/shell/desktop/desktop_scheme.h"

#include <QDBusConnection>
#include <QDBusReply>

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
  constexpr int kPatienceMs =
      300;  // The window waits, so that it never flashes in the other theme.
  bus.connect({}, kPortalPath, kPortalSettings, "SettingChanged", this,
              SLOT(follow(QString, QString, QDBusVariant)));
  QDBusMessage read = QDBusMessage::createMethodCall(kPortal, kPortalPath, kPortalSettings, "Read");
  read << QString(kAppearance) << QString(kColorScheme);
  const QDBusReply<QVariant> reply = bus.call(read, QDBus::BlockWithGui, kPatienceMs);
  // Read wraps its answer twice.
  if (reply.isValid()) follow(kAppearance, kColorScheme, reply.value().value<QDBusVariant>());
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void DesktopScheme::follow(const QString& group, const QString& key, const QDBusVariant& value) {
  constexpr uint kPrefersDark = 1;
  if (group == kAppearance && key == kColorScheme)
    theme::setSystemDark(value.variant().toUInt() == kPrefersDark);
}

}  // namespace lowerdeck
