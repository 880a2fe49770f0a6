#include "core/drawing/squeeze.h"

#include "tests/core/drawing/diagrams.h"

namespace lowerdeck::drawing::test {
namespace {

// Rows of 100, each with one box.
Drawing evenRows(int count) {
  Drawing drawing{.rowTops = {0}};
  for (int row = 0; row < count; ++row) {
    drawing.rowOfBox.push_back(row);
    drawing.rowTops.push_back(100.0 * (row + 1));
  }
  return drawing;
}

TEST(Squeeze, TwoEmptyRowsMoveNothing) {
  const Squeeze squeeze(evenRows(4), {true, false, false, true});

  EXPECT_EQ(squeeze.apply(300), 300);
}

TEST(Squeeze, ALongHoleIsShortenedAndRowsKeepTheirHeight) {
  const Squeeze squeeze(evenRows(8), {true, false, false, false, false, false, false, true});

  const double lastRow = 100 + Squeeze::kLongestHole + kArrowRoom;
  EXPECT_EQ(squeeze.apply(48), 48);
  EXPECT_EQ(squeeze.apply(700), lastRow);
  EXPECT_EQ(squeeze.apply(748), lastRow + 48);
  for (const double y : {-5.0, 50.0, 400.0, 720.0}) {
    EXPECT_DOUBLE_EQ(squeeze.undo(squeeze.apply(y)), y);
  }
}

}  // namespace
}  // namespace lowerdeck::drawing::test
