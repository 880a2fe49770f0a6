#include "core/diff/parting.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.h"

namespace lowerdeck {
namespace {

constexpr double kFloatTolerance = 1e-4;
constexpr double kLowestAgreeingSqnrDb = 20;
constexpr double kFadedShare = 0.01;

bool hasOtherPrecision(const GraphDiff& diff) {
  const auto elementsOf = [](const Graph& graph) {
    unsigned narrow = 0;
    for (const Value* value : graph.values()) {
      const TensorType& type = value->type;
      const bool isNarrow = type.quant || sizeOf(type.element) == 2 ||
                            (sizeOf(type.element) == 1 && type.element != ElementType::Bool);
      if (isNarrow) narrow |= 1U << static_cast<unsigned>(type.element);
    }
    return narrow;
  };
  return elementsOf(diff.first) != elementsOf(diff.second);
}

bool hasOtherNumbers(const DiffEntry& entry) {
  return std::ranges::any_of(
      entry.changes, [](const Change& change) { return change.elements && !change.isRounding; });
}

// While all before it are equal bit for bit, the least difference of a changed node counts.
std::vector<bool> differingEntries(const GraphDiff& diff, const TensorGaps& gaps, bool isCoarse) {
  std::vector<bool> differs(diff.entries.size());
  bool exactSoFar = true;
  for (size_t i = 0; i < differs.size(); ++i) {
    const std::optional<TensorGap>& gap = gaps.byEntry[i];
    if (!gap || gap->share() == 0) continue;
    const bool isBeyond = isCoarse ? gap->difference.sqnrDb() < kLowestAgreeingSqnrDb
                                   : gap->share() > kFloatTolerance;
    const bool startsHere =
        std::exchange(exactSoFar, false) && diff.entries[i].status() == DiffStatus::Changed;
    differs[i] = isBeyond || (startsHere && !isCoarse) || !gap->misfit.empty();
  }
  return differs;
}

// Walks up from the outputs, with the largest share of error that lasts below each value.
std::optional<size_t> firstLasting(const GraphDiff& diff, const Parting& parting, bool isCoarse) {
  std::unordered_map<ValueId, double> below;
  std::optional<size_t> first;
  for (size_t i = diff.entries.size(); i-- > 0;) {
    const DiffEntry& entry = diff.entries[i];
    if (!entry.first) continue;
    const bool isOutput = entry.first->op == "output" && entry.first->node == NodeId::None;
    double lasting = 0;
    for (const ValueId result : entry.first->results) lasting = std::max(lasting, below[result]);
    if (const std::optional<TensorGap>& gap = parting.gaps.byEntry[i]; parting.differs[i]) {
      const bool lasts = isOutput || (!isCoarse && gap->misfit.empty() && hasOtherNumbers(entry)) ||
                         lasting >= kFadedShare * gap->share();
      if (lasts) first = i;
      lasting = lasts ? 1 : 0;
    } else if (gap) {
      lasting = isCoarse ? 0 : gap->share();
    }
    const Node* node = diff.first.findNode(entry.first->node);
    for (const ValueId read : node ? node->reads() : entry.first->results) {
      below[read] = std::max(below[read], lasting);
    }
  }
  return first;
}

}  // namespace

Result<Parting> findParting(const FileDiff& diff, const SampleSource& samples, Rounding rounding,
                            const Task& task) {
  const bool isCoarse = hasOtherPrecision(diff.graphs);
  Parting parting{TRY(measureTensorGaps(diff, samples, rounding, task))};
  parting.differs = differingEntries(diff.graphs, parting.gaps, isCoarse);
  parting.entry = firstLasting(diff.graphs, parting, isCoarse);
  parting.criterion = isCoarse ? fmt::format("to an SQNR of {} dB or more", kLowestAgreeingSqnrDb)
                               : fmt::format("within {} of their largest value", kFloatTolerance);
  return parting;
}

std::string gapText(const TensorGap& gap) {
  if (!gap.misfit.empty()) return gap.misfit;
  if (gap.difference.largest == 0) return "equal";
  return fmt::format("largest difference {:.3g}, SQNR {:.1f} dB", gap.difference.largest,
                     gap.difference.sqnrDb());
}

std::string partingText(const FileDiff& diff, const Parting& parting) {
  const std::string samples = countText(parting.gaps.sampleCount, "sample");
  if (!parting.entry) {
    const auto& entries = diff.graphs.entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].either().op != "output" || !parting.gaps.byEntry[i]) continue;
      return fmt::format("On {} the matched outputs agree {}.", samples, parting.criterion);
    }
    return fmt::format("On {} no output of one could be compared with one of the other.", samples);
  }
  const TensorGap& gap = parting.gaps.byEntry[*parting.entry].value();
  return fmt::format("On {} they first differ at '{}'{}: {}.", samples, gap.first,
                     gap.second == gap.first ? "" : " ('" + gap.second + "' in the second)",
                     gapText(gap));
}

}  // namespace lowerdeck
