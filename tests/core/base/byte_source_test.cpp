#include "core/base/byte_source.h"

#include <fstream>

#include "core/base/file_contents.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

class ReadingInPlace : public testing::Test {
 protected:
  ReadingInPlace() {
    must(writeFileAtomically(path_, "0123456789"));
    // As for any file that was not written this very instant.
    last_write_time(path_, last_write_time(path_) - std::chrono::seconds(1));
    source_ = must(ByteSource::open(path_, /*largestCopy=*/0));
  }

  ScratchFolder folder_;
  std::filesystem::path path_ = folder_ / "weights";
  ByteSource source_;
};

TEST_F(ReadingInPlace, ASliceEndsWithItsSource) {
  EXPECT_EQ(must(source_.slice(2, 6).slice(3, 100).read()).text(), "567");
  EXPECT_EQ(source_.slice(11).size(), 0);
}

TEST_F(ReadingInPlace, SurvivesTheFileBeingReplaced) {
  must(writeFileAtomically(path_, "other"));

  EXPECT_EQ(must(source_.read()).text(), "0123456789");
}

TEST_F(ReadingInPlace, FailsOnceTheFileIsOverwrittenOrCutShort) {
  for (const char* contents : {"abcdefghij", "01"}) {
    std::ofstream(path_) << contents;

    EXPECT_THAT(errorOf(source_.slice(0, 2).read()),
                testing::HasSubstr("weights: the file has changed since it was opened"));
  }
}

TEST(FileContents, APieceThatCannotBeLoadedLeavesTheFolderAsItWas) {
  const ScratchFolder folder;
  must(writeFileAtomically(folder / "model", "old"));
  FileContents contents("new");
  contents.append(4, []() -> SharedBytes { throw std::runtime_error("gone"); });

  EXPECT_THROW(must(writeFileAtomically(folder / "model", contents)), std::runtime_error);

  EXPECT_EQ(must(readFile(folder / "model")), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

}  // namespace
}  // namespace lowerdeck::test
