#pragma once

#include <string>

#include "core/advise/fixes/score.h"

namespace lowerdeck {

// How one figure of a model changes. Each text is empty where there is no such figure.
struct FigureChange {
  enum class Trend { None, Better, Worse };

  std::string before;
  std::string after;
  std::string change;         // "+4.1", "−12 KB", "0"
  Trend trend = Trend::None;  // A size has none, and nor has a change that is shown as 0.
};

FigureChange sqnrChange(const Score& before, const Score& after);
FigureChange accuracyChange(const Score& before, const Score& after);  // In points.
FigureChange flashChange(const Score& before, const Score& after);
FigureChange arenaChange(const Score& before, const Score& after);

// "SQNR +4.1 dB, top-1 +0.3 points, flash 0, arena +1.5 KB"
std::string effectText(const Score& before, const Score& after);

}  // namespace lowerdeck
