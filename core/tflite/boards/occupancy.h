#pragma once

#include <cstdint>
#include <vector>

namespace lowerdeck {

// Which bytes of an arena are taken at which moments. It is a segment tree over the moments, so
// placing a buffer does not look at each of the others.
class Occupancy {
 public:
  explicit Occupancy(int64_t moments) : leaves_(moments), nodes_(2 * moments) {}

  // Takes the lowest offset at which so many bytes are free from `first` to `last`, both included.
  int64_t place(int64_t bytes, int64_t first, int64_t last);

 private:
  struct Stretch {
    int64_t begin = 0;
    int64_t end = 0;
  };
  using Stretches = std::vector<Stretch>;  // In order, and with gaps between them.
  struct Node {
    Stretches throughout;  // Taken at all of its moments.
    Stretches sometimes;   // Those, and all that are taken in the nodes below it.
  };

  // Whether that took any byte that was free.
  static bool take(Stretch stretch, Stretches& taken);

  int64_t leaves_;
  std::vector<Node> nodes_;  // Node i has the children 2i and 2i + 1.
};

}  // namespace lowerdeck
