#include "core/base/files.h"
#include <fstream>
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

TEST(Files, ASnapshotOutlivesTruncationOfItsFile) {
  const ScratchFolder folder;
  const std::string contents(100000, 'a');
  must(writeFileAtomically(folder / "data", contents));
  const SharedBytes snapshot = must(snapshotFile(folder / "data"));

  std::ofstream(folder / "data") << "b";

  EXPECT_EQ(snapshot.text(), contents);
}

TEST(Files, WritingKeepsALinkAndThePermissions) {
  const ScratchFolder folder;
  constexpr auto kPrivate =
      std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  must(writeFileAtomically(folder / "data", "old"));
  permissions(folder / "data", kPrivate);
  create_symlink(folder / "data", folder / "link");

  must(writeFileAtomically(folder / "link", "new"));

  EXPECT_TRUE(is_symlink(folder / "link"));
  EXPECT_EQ(must(readFile(folder / "data")), "new");
  EXPECT_EQ(status(folder / "data").permissions(), kPrivate);
}

TEST(Files, ErrorsNameThePathAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT(errorOf(readFile(folder / "none")), HasSubstr("none: cannot open it: No such file"));
  EXPECT_THAT(errorOf(snapshotFile(folder / "")), HasSubstr("a folder, not a file"));
  EXPECT_THAT(errorOf(writeFileAtomically(folder / "none/x", "")), HasSubstr("x: cannot write it"));
}

}  // namespace
}  // namespace lowerdeck::test
