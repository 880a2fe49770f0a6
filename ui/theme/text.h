#pragma once

#include <QString>
#include <cstdint>
#include <string_view>

namespace lowerdeck {

QString qText(std::string_view utf8);

// For a menu entry, in which "&" would mark a key.
QString menuText(std::string_view utf8);

// A tooltip that shows the text as it is, whatever markup it seems to hold.
QString plainToolTip(const QString& text);

// "0.02353", "1.6e-5", "−128"
QString numberText(double value, int digits = 4);
// "1,940,112"
QString integerText(int64_t value);
// "812", "256 K", "19.1 M"
QString magnitudeText(double value);
// "39.8 dB", or "exact" where there is no error.
QString decibelText(double sqnrDb);
// "86.9%"
QString percentText(double fraction, int decimals = 1);

}  // namespace lowerdeck
