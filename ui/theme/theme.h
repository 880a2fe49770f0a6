#pragma once

#include <QColor>
#include <QFont>
#include <array>

#include "core/graph/op.h"
#include "ui/theme/scheme.h"

class QAbstractButton;
class QTreeView;

namespace lowerdeck::theme {

// Surfaces
inline constexpr Color kPanel{0xffffff, 0x1e222a};
inline constexpr Color kChrome{0xf5f6f8, 0x272c36};  // Tool bars and section headers.
inline constexpr Color kCanvas{0xfafbfc, 0x171a21};
inline constexpr Color kBorder{0xd5d9e0, 0x3c4350};
inline constexpr Color kGrid{0xe9ebef, 0x313743};
inline constexpr Color kSelection{0xdfe9fd, 0x283b63};
inline constexpr Color kNotice{0xfdf3e3, 0x3a2f1b};  // Behind a warning.

// Text and marks
inline constexpr Color kText{0x1d2430, 0xe4e8ef};
inline constexpr Color kMuted{0x667085, 0xa0a9ba};
inline constexpr Color kEdge{0x8a93a3, 0x737d8f};
inline constexpr Color kAccent{0x2f5fd0, 0x7ca4ff};
inline constexpr Color kGood{0x127d42, 0x52c787};
inline constexpr Color kWarning{0xb25e00, 0xf0ad52};
inline constexpr Color kBad{0xc43127, 0xff8177};
inline constexpr Color kOnColor{0xffffff, 0xffffff};  // Text on colorOf().

// Plots
inline constexpr Color kBar{0x5b84d6, 0x5f8be3};
inline constexpr Color kHighlight{0xd9812b, 0xeb9a48};
// Evenly spaced stops of the colour scales.
inline constexpr std::array<QColor, 5> kSequentialColors{{{0x44, 0x01, 0x54},
                                                          {0x3b, 0x52, 0x8b},
                                                          {0x21, 0x91, 0x8c},
                                                          {0x5e, 0xc9, 0x62},
                                                          {0xfd, 0xe7, 0x25}}};
inline constexpr std::array<Color, 3> kDivergingColors{{kAccent, kChrome, kBad}};

inline constexpr int kMargin = 12;     // Between a panel's edge and its text.
inline constexpr int kRowHeight = 26;  // Of lists and tables.
inline constexpr int kLeftPanelWidth = 290;
inline constexpr int kRightPanelWidth = 325;

// Dark enough for white text.
QColor colorOf(OpCategory category);

QFont bodyFont();    // 13 px
QFont strongFont();  // 13 px, demibold
QFont smallFont();   // 11 px: axes and captions
QFont titleFont();   // 15 px, bold
QFont figureFont();  // 20 px, bold: headline numbers

// Sets the application's style, palette, font and style sheet.
void apply(Choice choice = Choice::System);

// The filled button that does a window's main thing.
void makePrimary(QAbstractButton& button);
// Frameless, with whole-row selection and even rows. A tree turns its indentation back on.
void makeFlat(QTreeView& view);

}  // namespace lowerdeck::theme
