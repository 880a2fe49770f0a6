#include "core/graph/reader_list.h"

#include <random>

#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

TEST(ReaderList, EveryVersionStaysWhatAPlainListWouldBe) {
  std::mt19937 random(1);
  std::vector<std::pair<ReaderList, std::vector<NodeId>>> versions(1);
  for (int step = 0; step < 2000; ++step) {
    // Mostly the newest, as in a pass; sometimes an old one, as in a replay or a trial.
    auto [list, plain] = random() % 8 == 0 ? versions[random() % versions.size()] : versions.back();
    const auto id = static_cast<NodeId>(random() % 4);
    if (random() % 5 < 3) {
      list.append(id);
      plain.push_back(id);
    } else {
      list.removeFirst(id);
      if (const auto found = std::ranges::find(plain, id); found != plain.end()) plain.erase(found);
    }
    versions.emplace_back(list, plain);
  }

  for (const auto& [list, plain] : versions) ASSERT_TRUE(std::ranges::equal(list.ids(), plain));
}

}  // namespace
}  // namespace lowerdeck::test
