#pragma once

#include <QColor>
#include <QFont>
#include <array>

#include "core/graph/op.h"

class QAbstractButton;
class QTreeView;

namespace lowerdeck::theme {

// Surfaces
inline constexpr QColor kPanel{0xff, 0xff, 0xff};
inline constexpr QColor kChrome{0xf5, 0xf6, 0xf8};  // Tool bars and section headers.
inline constexpr QColor kCanvas{0xfa, 0xfb, 0xfc};
inline constexpr QColor kBorder{0xd5, 0xd9, 0xe0};
inline constexpr QColor kGrid{0xe9, 0xeb, 0xef};
inline constexpr QColor kSelection{0xdf, 0xe9, 0xfd};

// Text and marks
inline constexpr QColor kText{0x1d, 0x24, 0x30};
inline constexpr QColor kMuted{0x66, 0x70, 0x85};
inline constexpr QColor kEdge{0x8a, 0x93, 0xa3};
inline constexpr QColor kAccent{0x2f, 0x5f, 0xd0};
inline constexpr QColor kGood{0x12, 0x7d, 0x42};
inline constexpr QColor kWarning{0xb2, 0x5e, 0x00};
inline constexpr QColor kBad{0xc4, 0x31, 0x27};

// Plots
inline constexpr QColor kBar{0x5b, 0x84, 0xd6};
inline constexpr QColor kHighlight{0xd9, 0x81, 0x2b};
// Evenly spaced stops of the colour scales.
inline constexpr std::array<QColor, 5> kSequentialColors{{{0x44, 0x01, 0x54},
                                                          {0x3b, 0x52, 0x8b},
                                                          {0x21, 0x91, 0x8c},
                                                          {0x5e, 0xc9, 0x62},
                                                          {0xfd, 0xe7, 0x25}}};
inline constexpr std::array<QColor, 3> kDivergingColors{{kAccent, kChrome, kBad}};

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
void apply();

// The filled button that does a window's main thing.
void makePrimary(QAbstractButton& button);
// Frameless, with whole-row selection and even rows. A tree turns its indentation back on.
void makeFlat(QTreeView& view);

}  // namespace lowerdeck::theme
