#pragma once

#include <memory>
#include <optional>

#include "core/diff/parting.h"
#include "core/rewrite/timeline.h"

namespace lowerdeck {

// All that the view of two files shows. Copies are cheap.
struct DiffReport {
  std::shared_ptr<const FileDiff> diff;  // Null while there is nothing to show.
  std::shared_ptr<const Timeline> timeline;
  std::shared_ptr<const Parting> parting;  // Null without samples.

  const TensorGap* gapOf(size_t entry) const {
    if (!parting) return nullptr;
    const std::optional<TensorGap>& gap = parting->gaps.byEntry[entry];
    return gap ? &*gap : nullptr;
  }
};

}  // namespace lowerdeck
