#pragma once

#include <QColor>
#include <QObject>
#include <functional>

namespace lowerdeck::theme {

enum class Choice { System, Light, Dark };

// Restyles every open window.
void choose(Choice choice);
Choice choice();
bool isDark();
// What Choice::System stands for. Until this is called, the desktop's palette decides.
void setSystemDark(bool dark);

// For what keeps colours, such as a pixmap: calls `restyle` after each switch while `owner` lives.
// A widget that asks for its colours while it paints needs nothing.
void onChange(QObject* owner, std::function<void()> restyle);

// A colour in both themes. Keep this, not the QColor that it gives at the moment.
struct Color {
  QRgb light = 0;
  QRgb dark = 0;

  QColor operator()() const { return QColor::fromRgb(isDark() ? dark : light); }
  operator QColor() const { return (*this)(); }  // NOLINT(google-explicit-constructor)
  bool operator==(const Color&) const = default;
};

// Behind onChange().
class Switch : public QObject {
  Q_OBJECT

 signals:
  void flipped();
};

}  // namespace lowerdeck::theme
