#pragma once

#include "core/advise/report/effect_text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

inline theme::Color colorOf(const FigureChange& figure) {
  if (figure.trend == FigureChange::Trend::None) return theme::kText;
  return figure.trend == FigureChange::Trend::Better ? theme::kGood : theme::kBad;
}

}  // namespace lowerdeck
