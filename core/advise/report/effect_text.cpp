#include "core/advise/report/effect_text.h"

#include <cmath>

#include "core/advise/report/accuracy.h"
#include "core/advise/report/report.h"
#include "core/base/text.h"

namespace lowerdeck {
namespace {

FigureChange gainOf(std::string before, std::string after, double gain, int decimals = 1) {
  const double shown = std::round(gain * std::pow(10, decimals)) / std::pow(10, decimals);
  if (shown == 0) return {std::move(before), std::move(after), "0"};
  return {std::move(before), std::move(after),
          fmt::format("{}{:.{}f}", shown > 0 ? "+" : "−", std::abs(shown), decimals), shown};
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

FigureChange metricChange(const Score& before, const Score& after) {
  const TaskMetric* old = before.task.main();
  const TaskMetric* now = after.task.main();
  if (!old || !now) return {};
  const double gain = now->converted - old->converted;
  if (after.task.kind == TaskKind::Classify) {
    return gainOf(top1Text(old->converted, before.sampleCount),
                  top1Text(now->converted, after.sampleCount), 100 * gain);
  }
  return gainOf(old->textOf(old->converted), now->textOf(now->converted), gain, now->decimals());
}

std::string metricName(const TaskResult& task) {
  if (task.kind == TaskKind::Classify) return task.hasTruth ? "top-1" : "same answer";
  return task.main() ? task.main()->title : "";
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
  if (const FigureChange metric = metricChange(before, after); !metric.change.empty()) {
    text += fmt::format(", {} {}{}", metricName(after.task), metric.change,
                        after.task.kind == TaskKind::Classify ? " points" : "");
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
