#include "cgroup/mount.h"

#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

TEST(Mount, ResolvesEachWayOfWritingAPath) {
  const FakeHost host;
  const Id id = host.make_cgroup("/batch/nightly");
  for (const std::string& path :
       {std::string("batch/nightly"), std::string("/batch//nightly/"),
        std::string("/sys/fs/cgroup/batch/./nightly"), host.tree().native() + "/batch/nightly"}) {
    EXPECT_EQ(resolve(host.tree(), path), id) << path;
  }
  EXPECT_EQ(resolve(host.tree(), "/"), host.make_cgroup(""));
  EXPECT_EQ(resolve(host.tree(), "/sys/fs/cgroup"), host.make_cgroup(""));
}

TEST(Mount, NamesWhatItRefuses) {
  const FakeHost host;
  host.write("sys/fs/cgroup/cgroup.procs", "");
  for (const std::string path : {"", "absent", "cgroup.procs", "..", "/a/../../cgroup"}) {
    try {
      ADD_FAILURE() << path << " is " << resolve(host.tree(), path);
    } catch (const std::invalid_argument& error) {
      EXPECT_NE(std::string(error.what()).find('\'' + path + '\''), std::string::npos);
    }
  }
}

TEST(Mount, KeepsTheStepsOutOfANamespace) {
  EXPECT_EQ(tree_path("/sys/fs/cgroup", "/../../a.scope"), "/../../a.scope");
  EXPECT_EQ(tree_path("/sys/fs/cgroup", "/../.."), "/../..");
  EXPECT_EQ(tree_path("", "/sys/fs/cgroup/unified/a/b/.."), "/a");
}

TEST(Mount, WithOnlyCgroupV1NothingResolvesAndTheRootIsShared) {
  EXPECT_THROW(resolve("", "/"), std::invalid_argument);
  EXPECT_NE(blind_spot("").find("unified_cgroup_hierarchy"), std::string::npos);
  EXPECT_TRUE(root_is_shared(""));
  EXPECT_TRUE(root_is_shared("/sys/fs/cgroup/unified"));
  EXPECT_FALSE(root_is_shared("/host/sys/fs/cgroup"));
}

}  // namespace
}  // namespace lockblame::cgroup
