#include "core/advise/report/effect_text.h"

#include <cmath>

#include "core/advise/report/accuracy.h"
#include "core/advise/report/report.h"
#include "core/base/text.h"

namespace lowerdeck {
namespace {

FigureChange gainOf(std::string before, std::string after, double gain) {
  const double shown = std::round(gain * 10) / 10;
  if (shown == 0) return {std::move(before), std::move(after), "0"};
  return {std::move(before), std::move(after),
          fmt::format("{}{:.1f}", shown > 0 ? "+" : "−", std::abs(shown)), shown};
}

FigureChange bytesChange(int64_t before, int64_t after) {
  const int64_t bytes = std::abs(after - before);
  const std::string amount = bytes < 1024 ? fmt::format("{} B", bytes) : bytesText(bytes);
  return {bytesText(before), bytesText(after),
          bytes == 0 ? "0" : (after > before ? "+" : "−") + amount};
}

FigureChange decibelChange(double before, double after) {
  return gainOf(sqnrText(before), sqnrText(after), after - before);
}

std::string top1Text(double accuracy, int64_t sampleCount) {
  const int64_t hits = std::llround(accuracy * static_cast<double>(sampleCount));
  return fmt::format("{:.1f}% ({})", 100 * accuracy,
                     intervalText(estimateFraction(hits, sampleCount)));
}

}  // namespace

FigureChange sqnrChange(const Score& before, const Score& after) {
  return decibelChange(before.sqnrDb, after.sqnrDb);
}

FigureChange partChange(const Score& before, const Score& after, size_t part) {
  return decibelChange(before.parts.at(part).sqnrDb, after.parts.at(part).sqnrDb);
}

FigureChange accuracyChange(const Score& before, const Score& after) {
  if (!before.accuracy || !after.accuracy) return {};
  return gainOf(top1Text(*before.accuracy, before.sampleCount),
                top1Text(*after.accuracy, after.sampleCount),
                100 * (*after.accuracy - *before.accuracy));
}

FigureChange flashChange(const Score& before, const Score& after) {
  return bytesChange(before.footprint.flashBytes, after.footprint.flashBytes);
}

FigureChange arenaChange(const Score& before, const Score& after) {
  const std::optional<ArenaEstimate>& first = before.footprint.arena;
  const std::optional<ArenaEstimate>& second = after.footprint.arena;
  if (first && second) return bytesChange(first->totalBytes(), second->totalBytes());
  if (!first && !second) return {};
  const auto textOf = [](const std::optional<ArenaEstimate>& arena) {
    return arena ? bytesText(arena->totalBytes()) : "does not run";
  };
  return {textOf(first), textOf(second)};
}

std::string effectText(const Score& before, const Score& after) {
  std::string text = fmt::format("SQNR {} dB", sqnrChange(before, after).change);
  for (size_t part = 0; part < after.parts.size(); ++part) {
    text += fmt::format(", in '{}' {} dB", after.parts[part].name,
                        partChange(before, after, part).change);
  }
  if (const FigureChange top1 = accuracyChange(before, after); !top1.change.empty()) {
    text += fmt::format(", top-1 {} points", top1.change);
  }
  text += ", flash " + flashChange(before, after).change;
  if (const FigureChange arena = arenaChange(before, after); !arena.change.empty()) {
    text += ", arena " + arena.change;
  } else if (before.footprint.arena) {
    text += "; TFLite Micro would no longer run it";
  }
  return text;
}

}  // namespace lowerdeck
