#include "cgroup/runtime/bolt.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>

namespace lockblame::cgroup {
namespace {

// containerd goes on writing its database while the agent reads it.
class ChangingDatabase : public testing::Test {
 protected:
  ChangingDatabase() {
    std::ifstream file(TESTS_DIR "/fuzz/seeds/bolt/two_levels");
    after_commit.assign(std::istreambuf_iterator<char>(file), {});
    // Without its magic number the second page is invalid, so the first page's older commit counts.
    before_commit = after_commit;
    before_commit.at(kSecondMagicNumber) = 0;
    before_commit.replace(before_commit.find("front"), 5, "stale");
  }

  // Reads the labels. The file changes to its other state each time that their page has been read,
  // up to `changes` times.
  auto read_labels(int changes) {
    const std::string* file = &before_commit;
    return read_bucket(
        [&](std::uint64_t offset, std::size_t size) {
          std::string bytes = file->substr(offset, size);
          if (bytes.find("tier") != std::string::npos && changes-- > 0)
            file = file == &before_commit ? &after_commit : &before_commit;
          return bytes;
        },
        {"meta"});
  }

  static constexpr std::size_t kSecondMagicNumber = 0x110;
  std::string before_commit;
  std::string after_commit;
};

TEST_F(ChangingDatabase, IsReadAgainIfACommitCameDuringTheReading) {
  using Values = std::map<std::string, std::string>;
  EXPECT_EQ(read_labels(0), (Values{{"app", "web"}, {"tier", "stale"}}));
  EXPECT_EQ(read_labels(1), (Values{{"app", "web"}, {"tier", "front"}}));
}

TEST_F(ChangingDatabase, GivesNothingIfEveryAttemptMeetsACommit) {
  EXPECT_EQ(read_labels(1000), std::nullopt);
}

}  // namespace
}  // namespace lockblame::cgroup
