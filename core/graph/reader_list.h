#pragma once

#include <memory>
#include <span>

#include "core/base/ids.h"

namespace lowerdeck {

// The nodes that read a value, in the order in which they came to. Copies share their storage, and
// changing one leaves the others as they were. A pass takes readers from the front and adds them at
// the back; those two copy nothing, so that a tensor may have thousands of readers.
class ReaderList {
 public:
  std::span<const NodeId> ids() const { return {slots_.get() + begin_, slots_.get() + end_}; }

  void append(NodeId id);
  void removeFirst(NodeId id);

 private:
  void moveToOwnSlots();

  // Each is written once, by the first list that reaches it. Until then it is None.
  std::shared_ptr<NodeId[]> slots_;  // NOLINT(modernize-avoid-c-arrays)
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace lowerdeck
