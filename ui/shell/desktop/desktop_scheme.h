#pragma once

#include <QDBusVariant>
#include <QObject>

class QDBusConnection;

namespace lowerdeck {

// Tells the theme whether the desktop prefers dark, now and whenever that changes. Qt 6.4 does not
// know, so this asks the settings portal that GNOME and KDE provide.
class DesktopScheme : public QObject {
  Q_OBJECT

 public:
  DesktopScheme(QDBusConnection bus, QObject* parent);
  // On the session's bus.
  explicit DesktopScheme(QObject* parent);

 private slots:
  void follow(const QString& group, const QString& key, const QDBusVariant& value);
};

}  // namespace lowerdeck
