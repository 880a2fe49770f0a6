#include "core/base/text.h"

#include <gtest/gtest.h>

namespace lowerdeck {
namespace {

TEST(Patterns, AStarTakesAnyTextAndGivesSomeBack) {
  EXPECT_TRUE(matchesPattern("/layer.0/attention/MatMul", "/layer.0/*"));
  EXPECT_TRUE(matchesPattern("conv", "*conv**"));
  EXPECT_TRUE(matchesPattern("a_b_a_bc", "a*_bc"));
  EXPECT_TRUE(matchesPattern("", "*"));
  EXPECT_FALSE(matchesPattern("a_b_a_bd", "a*_bc"));
  EXPECT_FALSE(matchesPattern("conv1", "*conv"));
  EXPECT_FALSE(matchesPattern("conv", "conv*1"));
}

TEST(Patterns, AQuestionMarkTakesOneCharacterOfAnyLength) {
  EXPECT_TRUE(matchesPattern("größe", "gr??e"));
  EXPECT_TRUE(matchesPattern("层1", "*?1"));
  EXPECT_FALSE(matchesPattern("层1", "*??1"));
  EXPECT_FALSE(matchesPattern("conv", "conv?"));
}

TEST(Patterns, BracketsAndBackslashesAreText) {
  EXPECT_TRUE(matchesPattern("x[0]\\y", "x[0]\\?"));
  EXPECT_FALSE(matchesPattern("x0", "x[0]*"));
}

}  // namespace
}  // namespace lowerdeck
