#include "ui/panels/compare/advice/effect_text.h"

#include <cmath>

#include "core/advise/report/accuracy.h"
#include "core/base/text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

FigureChange gainOf(QString before, QString after, double gain) {
  const double shown = std::round(gain * 10) / 10;
  if (shown == 0) return {std::move(before), std::move(after), "0"};
  return {std::move(before), std::move(after),
          (shown > 0 ? "+" : "−") + QString::number(std::abs(shown), 'f', 1),
          shown > 0 ? theme::kGood : theme::kBad};
}

FigureChange bytesChange(int64_t before, int64_t after) {
  const QString amount = qText(bytesText(std::abs(after - before))).replace(" bytes", " B");
  return {qText(bytesText(before)), qText(bytesText(after)),
          after == before ? "0" : (after > before ? "+" : "−") + amount, theme::kText};
}

QString top1Text(const Score& score) {
  const int64_t hits = std::llround(*score.accuracy * static_cast<double>(score.sampleCount));
  return QString("%1 (%2)").arg(percentText(*score.accuracy),
                                qText(intervalText(estimateFraction(hits, score.sampleCount))));
}

}  // namespace

FigureChange sqnrChange(const Score& before, const Score& after) {
  return gainOf(decibelText(before.sqnrDb), decibelText(after.sqnrDb),
                after.sqnrDb - before.sqnrDb);
}

FigureChange accuracyChange(const Score& before, const Score& after) {
  if (!before.accuracy || !after.accuracy) return {};
  return gainOf(top1Text(before), top1Text(after), 100 * (*after.accuracy - *before.accuracy));
}

FigureChange flashChange(const Score& before, const Score& after) {
  return bytesChange(before.footprint.flashBytes, after.footprint.flashBytes);
}

FigureChange arenaChange(const Score& before, const Score& after) {
  const std::optional<ArenaEstimate>& first = before.footprint.arena;
  const std::optional<ArenaEstimate>& second = after.footprint.arena;
  if (first && second) return bytesChange(first->totalBytes(), second->totalBytes());
  const auto textOf = [](const std::optional<ArenaEstimate>& arena) {
    return arena ? qText(bytesText(arena->totalBytes())) : "does not run";
  };
  return {textOf(first), textOf(second)};
}

}  // namespace lowerdeck
