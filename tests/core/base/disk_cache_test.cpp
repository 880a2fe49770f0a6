#include "core/base/disk_cache.h"

#include "core/base/files.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

namespace fs = std::filesystem;

class DiskCacheTest : public testing::Test {
 protected:
  DiskCache open(const std::string& program = "one") const {
    return DiskCache({folder_ / "cache", program, 1000});
  }
  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder_ / "cache"), {}}; }
  std::optional<Fingerprint> freshContentsOf(const fs::path& path) const {
    return open().contentsOf({&path, 1}, {});
  }
  // File times are too coarse to order what happens within a test.
  void ageEntries() const {
    for (const fs::path& entry : entries())
      last_write_time(entry, last_write_time(entry) - std::chrono::hours(1));
  }

  ScratchFolder folder_;
};

TEST_F(DiskCacheTest, GivesBackOnlyWhatTheSameBuildWroteAndOnlyToItsOwner) {
  open().write(1, std::string("a\0b", 3));

  EXPECT_EQ(open().read(1), std::string("a\0b", 3));
  EXPECT_EQ(open().read(2), std::nullopt);
  EXPECT_EQ(open("another").read(1), std::nullopt);
  EXPECT_EQ(fs::status(folder_ / "cache").permissions(), fs::perms::owner_all);
}

TEST_F(DiskCacheTest, AnyDamageIsAMiss) {
  open().write(1, "results");
  const fs::path entry = entries().at(0);
  const std::string whole = must(readFile(entry));

  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      must(writeFileAtomically(entry, damaged));
      EXPECT_EQ(open().read(1), std::nullopt) << damaged;
    }
  }
  open().write(1, "results");
  EXPECT_EQ(open().read(1), "results");
}

TEST_F(DiskCacheTest, AFolderThatCannotBeMadeOnlyKeepsNothing) {
  must(writeFileAtomically(folder_ / "cache", "a file"));

  open().write(1, "results");

  EXPECT_EQ(open().read(1), std::nullopt);
  EXPECT_EQ(must(readFile(folder_ / "cache")), "a file");
}

TEST_F(DiskCacheTest, DropsWhatWasUsedLongestAgoAndNoFileOfOthers) {
  const std::string large(400, 'x');
  open().write(1, large);
  must(writeFileAtomically(folder_ / "cache/notes.txt", large + large + large));
  ageEntries();
  open().write(2, large);
  ageEntries();
  ASSERT_TRUE(open().read(1));

  open().write(3, large);

  EXPECT_TRUE(open().read(1) && open().read(3));
  EXPECT_FALSE(open().read(2));
  EXPECT_TRUE(exists(folder_ / "cache/notes.txt"));
}

TEST_F(DiskCacheTest, AFoldersFingerprintFollowsNamesAndContentsButNotTimes) {
  const fs::path samples = folder_ / "samples";
  create_directories(samples / "cat");
  must(writeFileAtomically(samples / "cat/1.png", "one"));
  std::set seen{freshContentsOf(samples).value()};

  const auto written = last_write_time(samples / "cat/1.png") - std::chrono::hours(1);
  last_write_time(samples / "cat/1.png", written);
  EXPECT_FALSE(seen.insert(freshContentsOf(samples).value()).second);
  must(writeFileAtomically(samples / "cat/1.png", "two"));
  last_write_time(samples / "cat/1.png", written);
  EXPECT_TRUE(seen.insert(freshContentsOf(samples).value()).second);
  rename(samples / "cat", samples / "dog");
  EXPECT_TRUE(seen.insert(freshContentsOf(samples).value()).second);
  create_directory(samples / "bird");
  EXPECT_TRUE(seen.insert(freshContentsOf(samples).value()).second);
}

TEST_F(DiskCacheTest, LinksThatLeadBackOrNowhereAndHiddenFoldersAreNotFollowed) {
  const fs::path samples = folder_ / "samples";
  for (const char* name : {"cat", "dog", ".git"}) {
    create_directories(samples / name);
    create_directory_symlink("..", samples / name / "all");
  }
  create_symlink("gone.png", samples / "cat/2.png");
  const Fingerprint before = freshContentsOf(samples).value();

  must(writeFileAtomically(samples / ".git/index", "other"));
  EXPECT_EQ(freshContentsOf(samples), before);
  must(writeFileAtomically(samples / "dog/1.png", "one"));
  EXPECT_NE(freshContentsOf(samples).value(), before);
}

TEST_F(DiskCacheTest, AFileThatChangedSinceItWasFirstReadHasNoFingerprint) {
  const std::array paths{folder_ / "model.onnx"};
  must(writeFileAtomically(paths[0], "old"));
  DiskCache cache = open();
  cache.watch(paths);

  must(writeFileAtomically(paths[0], "newer"));

  EXPECT_EQ(cache.contentsOf(paths, {}), std::nullopt);
  EXPECT_EQ(cache.forgetting(paths)->contentsOf(paths, {}), freshContentsOf(paths[0]).value());
}

}  // namespace
}  // namespace lowerdeck::test
