#pragma once

#include <QByteArray>
#include <QList>
#include <QMap>
#include <QStringList>
#include <functional>

#include "ui/theme/scheme.h"

namespace lowerdeck {

// What the window remembers from one run to the next. None of it changes a conversion.
struct Preferences {
  static constexpr int kVersion = 1;
  static constexpr int kMostRecentFiles = 10;

  theme::Choice theme = theme::Choice::System;
  QStringList recentFiles;            // The latest first.
  QByteArray geometry;                // From QWidget::saveGeometry().
  QMap<QString, QList<int>> columns;  // Their widths, by workspace.

  void addRecentFile(const QString& path);
};

// The user's own: ~/.config/Lowerdeck/settings.ini.
QString preferencesPath();

// Whatever is missing or makes no sense has its default, as has all of a later version's file.
Preferences readPreferences(const QString& path);

// Reads the file again first, since another window may have written it. A later version's file is
// left as it is.
void changePreferences(const QString& path, const std::function<void(Preferences&)>& change);

}  // namespace lowerdeck
