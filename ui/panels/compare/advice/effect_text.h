#pragma once

#include <QString>

#include "core/advise/fixes/score.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

// How one figure of a model changes. Each text is empty where there is no such figure.
struct FigureChange {
  QString before;
  QString after;
  QString change;  // "+4.1", "−12 KB", "0"
  theme::Color color = theme::kMuted;
};

FigureChange sqnrChange(const Score& before, const Score& after);
FigureChange accuracyChange(const Score& before, const Score& after);  // In points.
FigureChange flashChange(const Score& before, const Score& after);
FigureChange arenaChange(const Score& before, const Score& after);

}  // namespace lowerdeck
