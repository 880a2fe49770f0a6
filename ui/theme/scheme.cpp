#include "ui/theme/scheme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <atomic>

#include "ui/theme/theme.h"

namespace lowerdeck::theme {
namespace {

std::atomic<bool> darkIsOn = false;  // Pictures are painted on other threads too.

struct SchemeState {
  Choice choice = Choice::System;
  // From the desktop's palette, before ours replaces it.
  bool systemIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
  Switch signal;
};

SchemeState& schemeState() {
  static SchemeState state;
  return state;
}

QPalette currentPalette() {
  QPalette palette(kChrome, kPanel);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, kText);
    palette.setColor(QPalette::Disabled, role, kEdge);
  }
  palette.setColor(QPalette::Base, kPanel);
  palette.setColor(QPalette::AlternateBase, kChrome);
  palette.setColor(QPalette::Highlight, kSelection);
  palette.setColor(QPalette::PlaceholderText, kEdge);
  palette.setColor(QPalette::Link, kAccent);
  return palette;
}

// The file names its colours, as in "@accent".
QString currentStyleSheet() {
  QFile file(":/theme/style.qss");
  CHECK(file.open(QIODevice::ReadOnly));
  QString sheet = QString::fromUtf8(file.readAll());
  const std::pair<const char*, Color> colors[] = {
      {"@panel", kPanel},     {"@chrome", kChrome},
      {"@border", kBorder},   {"@grid", kGrid},
      {"@text", kText},       {"@selection", kSelection},
      {"@muted", kMuted},     {"@edge", kEdge},
      {"@accent", kAccent},   {"@bar", kBar},
      {"@bad", kBad},         {"@good", kGood},
      {"@warning", kWarning}, {"@control", {0xc5cbd6, 0x4a5261}},
      {"@notice", kNotice},   {"@pressed", {0x264fb0, 0x9cbaff}}};
  for (const auto& [name, color] : colors) sheet.replace(name, color().name());
  return sheet;
}

}  // namespace

void choose(Choice choice) {
  SchemeState& state = schemeState();
  state.choice = choice;
  const bool dark = choice == Choice::System ? state.systemIsDark : choice == Choice::Dark;
  if (darkIsOn.exchange(dark) == dark && !qApp->styleSheet().isEmpty()) return;
  // A style sheet holds on to the palettes that the widgets had when it was set.
  qApp->setStyleSheet({});
  QApplication::setPalette(currentPalette());
  qApp->setStyleSheet(currentStyleSheet());
  emit state.signal.flipped();
}

void setSystemDark(bool dark) {
  schemeState().systemIsDark = dark;
  if (choice() == Choice::System && dark != isDark()) choose(Choice::System);
}

Choice choice() { return schemeState().choice; }
bool isDark() { return darkIsOn; }

void onChange(QObject* owner, std::function<void()> restyle) {
  QObject::connect(&schemeState().signal, &Switch::flipped, owner, std::move(restyle));
}

}  // namespace lowerdeck::theme
