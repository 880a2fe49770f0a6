#include "ui/shell/desktop/preferences.h"

#include <QSettings>
#include <QStandardPaths>
#include <algorithm>

namespace lowerdeck {
namespace {

QStringList themeSpellings() { return {"system", "light", "dark"}; }  // By theme::Choice.

bool isFromLaterVersion(const QSettings& file) {
  return file.value("version").toInt() > Preferences::kVersion;
}

QList<int> widthsIn(const QVariant& setting) {
  QList<int> widths;
  for (const QString& word : setting.toStringList()) widths << word.toInt();
  return std::ranges::all_of(widths, [](int width) { return width > 0; }) ? widths : QList<int>();
}

}  // namespace

void Preferences::addRecentFile(const QString& path) {
  recentFiles.removeAll(path);
  recentFiles.prepend(path);
  recentFiles = recentFiles.mid(0, kMostRecentFiles);
}

QString preferencesPath() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
         "/Lowerdeck/settings.ini";
}

Preferences readPreferences(const QString& path) {
  QSettings file(path, QSettings::IniFormat);
  Preferences preferences;
  if (isFromLaterVersion(file)) return preferences;
  const qsizetype choice = themeSpellings().indexOf(file.value("theme").toString());
  if (choice >= 0) preferences.theme = static_cast<theme::Choice>(choice);
  preferences.recentFiles = file.value("recent").toStringList();
  preferences.recentFiles.removeAll(QString());
  preferences.geometry = QByteArray::fromHex(file.value("geometry").toString().toLatin1());
  file.beginGroup("columns");
  for (const QString& workspace : file.childKeys())
    preferences.columns[workspace] = widthsIn(file.value(workspace));
  return preferences;
}

void changePreferences(const QString& path, const std::function<void(Preferences&)>& change) {
  QSettings file(path, QSettings::IniFormat);
  if (isFromLaterVersion(file)) return;
  Preferences preferences = readPreferences(path);
  change(preferences);
  file.setValue("version", Preferences::kVersion);
  file.setValue("theme", themeSpellings().at(static_cast<int>(preferences.theme)));
  file.setValue("recent", preferences.recentFiles);
  file.setValue("geometry", QString::fromLatin1(preferences.geometry.toHex()));
  file.remove("columns");
  for (const auto& [workspace, widths] : preferences.columns.toStdMap()) {
    QStringList words;
    for (const int width : widths) words << QString::number(width);
    file.setValue("columns/" + workspace, words);
  }
}

}  // namespace lowerdeck
