#pragma once

#include "core/advise/report/effect_text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

inline theme::Color colorOf(const FigureChange& figure) {
  if (figure.gain == 0) return theme::kText;
  return figure.gain > 0 ? theme::kGood : theme::kBad;
}

}  // namespace lowerdeck
