#include "core/tflite/boards/occupancy.h"

#include <algorithm>

namespace lowerdeck {

int64_t Occupancy::place(int64_t bytes, int64_t first, int64_t last) {
  if (bytes == 0) return 0;
  std::vector<int64_t> covering;
  for (int64_t low = first + leaves_, high = last + 1 + leaves_; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) covering.push_back(low++);
    if (high % 2 == 1) covering.push_back(--high);
  }
  std::vector<const Stretches*> obstacles;
  obstacles.reserve(covering.size());
  for (const int64_t node : covering) obstacles.push_back(&nodes_[node].sometimes);
  // A node above a covering one is above the first or the last moment.
  for (const int64_t moment : {first, last}) {
    for (int64_t node = (moment + leaves_) / 2; node > 0; node /= 2) {
      if (!nodes_[node].throughout.empty()) obstacles.push_back(&nodes_[node].throughout);
    }
  }

  int64_t offset = 0;
  for (int64_t before = -1; before != offset;) {
    before = offset;
    for (const Stretches* taken : obstacles) {
      auto next = std::ranges::upper_bound(*taken, offset, {}, &Stretch::end);
      for (; next != taken->end() && next->begin < offset + bytes; ++next) offset = next->end;
    }
  }

  for (int64_t node : covering) {
    take({offset, offset + bytes}, nodes_[node].throughout);
    while (node > 0 && take({offset, offset + bytes}, nodes_[node].sometimes)) node /= 2;
  }
  return offset;
}

bool Occupancy::take(Stretch stretch, Stretches& taken) {
  const auto from = std::ranges::lower_bound(taken, stretch.begin, {}, &Stretch::end);
  const auto to = std::ranges::upper_bound(taken, stretch.end, {}, &Stretch::begin);
  if (from == to) {
    taken.insert(from, stretch);
    return true;
  }
  if (from->begin <= stretch.begin && stretch.end <= from->end) return false;
  *from = {std::min(from->begin, stretch.begin), std::max(std::prev(to)->end, stretch.end)};
  taken.erase(std::next(from), to);
  return true;
}

}  // namespace lowerdeck
