#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

namespace lowerdeck {

// Makes `shared` point to a T that nothing else has, by a copy if need be, so that it may change.
template <class T, class Held>
T& unshared(std::shared_ptr<const Held>& shared) {
  const T* held = static_cast<const T*>(shared.get());
  // Counting through a copy orders our writes after the reads of a thread that has just let go.
  if (std::shared_ptr(shared).use_count() != 2)
    shared = held ? std::make_shared<T>(*held) : std::make_shared<T>();
  return *const_cast<T*>(static_cast<const T*>(shared.get()));
}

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
    Slot& slot = ownSlot(id);
    size_ += (entry ? 1 : 0) - (slot ? 1 : 0);
    slot = std::move(entry);
  }

  // The entry, which is made if there is none, and copied first if anything else has it.
  T& edit(Id id) {
    Slot& slot = ownSlot(id);
    size_ += slot ? 0 : 1;
    return unshared<T>(slot);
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

  Slot& ownSlot(Id id) {
    const auto key = static_cast<uint64_t>(id);
    for (; key >> (levels_ * kBits) != 0; ++levels_) {
      root_ = std::make_shared<Branch>(Branch{std::move(root_)});
    }
    Slot* slot = &root_;
    for (int level = levels_; level > 0; --level)
      slot = &unshared<Branch>(*slot)[digit(key, level)];
    return *slot;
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
