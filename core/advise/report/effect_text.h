#pragma once

#include <string>

#include "core/advise/fixes/score.h"

namespace lowerdeck {

// How one figure of a model changes. Each text is empty where there is no such figure.
struct FigureChange {
  std::string before;
  std::string after;
  std::string change;  // "+4.1", "−12 KB", "0"
  double gain = 0;     // As `change` rounds it; 0 for a size.
};

FigureChange sqnrChange(const Score& before, const Score& after);
FigureChange partChange(const Score& before, const Score& after, size_t part);
// Of the task's main metric. Top-1 is in points.
FigureChange metricChange(const Score& before, const Score& after);
// "top-1", "AP", or "same answer" for a classifier without labels. Empty if there is no metric.
std::string metricName(const TaskResult& task);
FigureChange flashChange(const Score& before, const Score& after);
FigureChange arenaChange(const Score& before, const Score& after);

// "SQNR +4.1 dB, top-1 +0.3 points, flash 0, arena +1.5 KB"
std::string effectText(const Score& before, const Score& after);

}  // namespace lowerdeck
