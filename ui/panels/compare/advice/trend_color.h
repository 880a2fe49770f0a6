#pragma once

#include "core/advise/report/effect_text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

inline theme::Color colorOf(const FigureChange& figure) {
  if (figure.gain == 0) return theme::kText;
  return figure.gain > 0 ? theme::kGood : theme::kBad;
}

inline theme::Color colorOf(Harm harm) {
  return std::array{theme::kText, theme::kWarning, theme::kBad}.at(static_cast<size_t>(harm));
}

// So that the colour does not carry the meaning alone.
inline QString markOf(Harm harm) {
  return std::array{"", "● ", "▲ "}.at(static_cast<size_t>(harm));
}

}  // namespace lowerdeck
