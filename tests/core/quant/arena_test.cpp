#include "core/tflite/boards/arena_estimate.h"

#include <bitset>
#include <random>

#include "core/tflite/boards/occupancy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

ArenaEstimate arenaFor(const std::string& text) {
  return estimateArena(convertUntil(liftOnnxText(text), "lower").result());
}

Ints liveBytesIn(const ArenaEstimate& arena) {
  Ints bytes;
  for (const ArenaMoment& moment : arena.moments) bytes.push_back(moment.liveBytes);
  return bytes;
}

TEST(Arena, AChainHoldsTwoTensorsAtATimeEachRoundedUpTo16Bytes) {
  const ArenaEstimate arena = arenaFor(R"(
    g (float[1,5] x) => (float[1,5] y) {
      a = Tanh(x)
      b = Sigmoid(a)
      y = Tanh(b)
    })");

  EXPECT_THAT(liveBytesIn(arena), testing::ElementsAre(64, 64, 64));
  EXPECT_EQ(arena.plannedBytes, 64);
}

TEST(Arena, ASkipConnectionStaysAliveUntilItsLastReader) {
  const ArenaEstimate arena = arenaFor(R"(
    g (float[1,8] x) => (float[1,16] y) {
      a = Tanh(x)
      b = Sigmoid(a)
      y = Concat<axis = 1>(x, b)
    })");

  EXPECT_THAT(liveBytesIn(arena), testing::ElementsAre(64, 96, 128));
  EXPECT_EQ(arena.plannedBytes, 128);
}

TEST(Occupancy, GivesTheLowestOffsetThatIsFreeByteByByte) {
  std::mt19937 random(1);
  for (int64_t moments = 1; moments <= 40; ++moments) {
    Occupancy occupancy(moments);
    std::vector<std::bitset<512>> taken(moments);
    for (int buffer = 0; buffer < 50; ++buffer) {
      const int64_t first = random() % moments;
      const int64_t last = first + random() % (buffer % 3 == 0 ? moments - first : 1);
      const int64_t bytes = random() % 9;
      std::bitset<512> used;
      for (int64_t moment = first; moment <= last; ++moment) used |= taken[moment];
      std::bitset<512> own((1U << bytes) - 1);
      int64_t offset = 0;
      for (; (own & used).any(); own <<= 1) ++offset;
      for (int64_t moment = first; moment <= last; ++moment) taken[moment] |= own;

      ASSERT_EQ(occupancy.place(bytes, first, last), offset) << moments << " " << buffer;
    }
  }
}

}  // namespace
}  // namespace lowerdeck::test
