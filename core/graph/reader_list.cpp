#include "core/graph/reader_list.h"

#include <algorithm>
#include <atomic>

namespace lowerdeck {
namespace {

// Other threads read a taken slot plainly, so it is not exchanged again, even in vain.
bool claimSlot(std::atomic_ref<NodeId> slot, NodeId id) {
  NodeId held = slot.load();
  return (held == NodeId::None && slot.compare_exchange_strong(held, id)) || held == id;
}

}  // namespace

void ReaderList::append(NodeId id) {
  if (end_ == capacity_ || !claimSlot(std::atomic_ref(slots_[end_]), id)) {
    moveToOwnSlots();
    slots_[end_] = id;
  }
  ++end_;
}

void ReaderList::removeFirst(NodeId id) {
  const auto index = std::ranges::find(ids(), id) - ids().begin();
  if (index == std::ssize(ids())) return;
  if (index > 0) {
    moveToOwnSlots();
    std::copy_backward(slots_.get(), slots_.get() + index, slots_.get() + index + 1);
  }
  ++begin_;
}

void ReaderList::moveToOwnSlots() {
  const std::span<const NodeId> held = ids();
  capacity_ = held.size() + held.size() / 2 + 2;
  auto slots =
      std::make_shared_for_overwrite<NodeId[]>(capacity_);  // NOLINT(modernize-avoid-c-arrays)
  std::fill(std::ranges::copy(held, slots.get()).out, slots.get() + capacity_, NodeId::None);
  slots_ = std::move(slots);
  begin_ = 0;
  end_ = held.size();
}

}  // namespace lowerdeck
