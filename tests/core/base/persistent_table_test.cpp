#include "core/base/persistent_table.h"
#include <map>
#include <random>
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using IntTable = PersistentTable<NodeId, int>;

TEST(PersistentTable, EveryCopyKeepsWhatAMapHeldAtThatTime) {
  std::mt19937 random(1);
  IntTable table;
  std::map<int, int> model;
  std::vector<std::pair<IntTable, std::map<int, int>>> history;
  for (int i = 0; i < 2000; ++i) {
    const int key = static_cast<int>(random() % (1 + i));
    const bool erases = random() % 3 == 0;
    table.set(NodeId{key}, erases ? nullptr : std::make_shared<const int>(i));
    model[key] = i;
    if (erases) model.erase(key);
    if (i % 100 == 0) history.emplace_back(table, model);
  }

  for (const auto& [copy, expected] : history) {
    std::vector<int> inOrder;
    for (const auto& [key, entry] : expected) {
      EXPECT_EQ(*copy.find(NodeId{key}), entry);
      inOrder.push_back(entry);
    }
    std::vector<int> visited;
    copy.forEach([&](int entry) { visited.push_back(entry); });
    EXPECT_EQ(visited, inOrder);
    EXPECT_EQ(copy.size(), std::ssize(expected));
    EXPECT_EQ(copy.find(NodeId::None), nullptr);
  }
}

}  // namespace
}  // namespace lowerdeck::test
