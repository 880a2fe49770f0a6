#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

namespace lowerdeck {

// A map from small non-negative ids to shared immutable entries. A copy costs one pointer, and a
// write copies only the shared part of the path to its entry, so old copies stay as they were. It
// is a radix tree.
template <class Id, class T>
class PersistentTable {
 public:
  using Entry = std::shared_ptr<const T>;

  const T* find(Id id) const {
    const Slot* slot = slotOf(id);
    return slot ? static_cast<const T*>(slot->get()) : nullptr;
  }

  Entry share(Id id) const {
    const Slot* slot = slotOf(id);
    return slot ? std::static_pointer_cast<const T>(*slot) : nullptr;
  }

  // A null entry erases.
  void set(Id id, Entry entry) {
    size_ += (entry ? 1 : 0) - (find(id) ? 1 : 0);
    const auto key = static_cast<uint64_t>(id);
    for (; key >> (levels_ * kBits) != 0; ++levels_) {
      root_ = std::make_shared<Branch>(Branch{root_});
    }
    Slot* slot = &root_;
    for (int level = levels_; level > 0; --level) slot = &ownBranch(*slot)[digit(key, level)];
    *slot = std::move(entry);
  }

  int64_t size() const { return size_; }

  // Visits the entries in id order.
  template <class Visit>
  void forEach(const Visit& visit) const {
    walk(root_, levels_, visit);
  }

 private:
  static constexpr int kBits = 4;
  static constexpr uint64_t kMask = (1U << kBits) - 1;
  using Slot = std::shared_ptr<const void>;  // A Branch, or at level 0 an entry.
  using Branch = std::array<Slot, kMask + 1>;

  static const Branch& branchOf(const Slot& slot) {
    return *static_cast<const Branch*>(slot.get());
  }
  static size_t digit(uint64_t key, int level) { return (key >> ((level - 1) * kBits)) & kMask; }

  const Slot* slotOf(Id id) const {
    const auto key = static_cast<uint64_t>(id);
    if (key >> (levels_ * kBits) != 0) return nullptr;
    const Slot* slot = &root_;
    for (int level = levels_; level > 0; --level) {
      if (!*slot) return nullptr;
      slot = &branchOf(*slot)[digit(key, level)];
    }
    return slot;
  }

  // Makes the slot's branch one that no other table has.
  static Branch& ownBranch(Slot& slot) {
    if (slot.use_count() != 1) {
      slot = slot ? std::make_shared<Branch>(branchOf(slot)) : std::make_shared<Branch>();
    }
    return const_cast<Branch&>(branchOf(slot));
  }

  template <class Visit>
  static void walk(const Slot& slot, int level, const Visit& visit) {
    if (!slot) return;
    if (level == 0) {
      visit(*static_cast<const T*>(slot.get()));
      return;
    }
    for (const Slot& child : branchOf(slot)) walk(child, level - 1, visit);
  }

  Slot root_;
  int levels_ = 1;
  int64_t size_ = 0;
};

}  // namespace lowerdeck
