#include "cgroup/directory.h"

#include <gtest/gtest.h>
#include <pwd.h>

#include <atomic>

#include "tests/unit/cgroup/fake_host.h"

namespace {

enum Lookup { kNotAsked, kHung, kReleased };
std::atomic<Lookup> user_lookup = kNotAsked;

}  // namespace

// Replaces libc's getpwuid_r(), so that a test can make the background thread of cgroup::Directory
// hang, as it would on a file server that does not answer.
extern "C" int getpwuid_r(uid_t /*user*/, passwd* /*entry*/, char* /*buffer*/, size_t /*size*/,
                          passwd** found) {
  user_lookup = kHung;
  user_lookup.notify_all();
  user_lookup.wait(kHung);
  *found = nullptr;
  return 0;
}

namespace lockblame::cgroup {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 60s;

template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!holds() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(5ms);
  return holds();
}

class Directories : public testing::Test, public FakeHost {
 protected:
  void start() {
    directory_.emplace(Directory::NamingOptions{.host_root = sources.host_root, .mount = tree()});
    settle();
  }

  void settle() { ASSERT_TRUE(directory_->wait_until_settled(kPatience)); }
  std::string name(Id id) { return directory_->find(id)->name; }

  std::optional<Directory> directory_;
};

TEST_F(Directories, NamesWhatWasThereAtTheStart) {
  add_docker(kA, "web");
  const Id below = make_cgroup(docker_scope(kA) + "/init.scope");
  start();
  EXPECT_EQ(name(below), "web");
  EXPECT_EQ(directory_->find(below)->id, below);
  EXPECT_TRUE(directory_->contains(below));
}

TEST_F(Directories, NamesACgroupThatWasGoneBeforeItWasHeardOf) {
  start();
  add_docker(kA, "web");
  directory_->created(7, docker_scope(kA));
  EXPECT_EQ(directory_->find(7)->container_id, kA);
  directory_->removed(7);
  directory_->created(8, docker_scope(kA));
  settle();
  EXPECT_EQ(name(7) + name(8), "webweb");
  EXPECT_FALSE(directory_->contains(7));
}

TEST_F(Directories, FindsAnUnreportedCgroupByScanning) {
  start();
  const Id id = make_cgroup("/system.slice/backup.service");
  EXPECT_EQ(name(id), "cgroup:" + std::to_string(id));
  EXPECT_TRUE(eventually([&] { return name(id) == "backup.service"; }));
}

TEST_F(Directories, ARescanMakesUpForLostReports) {
  const Id gone = make_cgroup("/gone");
  start();
  const Id made = make_cgroup("/made");
  std::filesystem::remove(tree() / "gone");
  directory_->rescan();
  settle();
  EXPECT_TRUE(directory_->contains(made));
  EXPECT_FALSE(directory_->contains(gone));
  EXPECT_EQ(name(gone), "/gone");
}

TEST_F(Directories, AHalfWrittenFileIsCountedAndTriedAgain) {
  write(docker_file(kA), R"({"Name":"/we)");
  const Id id = make_cgroup(docker_scope(kA) + "/child");
  start();
  EXPECT_EQ(directory_->census({}).unnamed, 1);
  add_docker(kA, "web");
  EXPECT_TRUE(eventually([&] { return name(id) == "web" && directory_->census({}).unnamed == 0; }));
}

TEST_F(Directories, CountsWorkloadsAndNotCgroups) {
  add_docker(kA, "web");
  make_cgroup(docker_scope(kA) + "/child");
  make_cgroup("/system.slice/backup.service/child");
  start();
  const auto census = directory_->census(Selector({.containers = {{"web", "db"}}}));
  EXPECT_EQ(census.known, 3);  // web, backup.service and the root cgroup
  EXPECT_EQ(census.matched, 1);
  EXPECT_EQ(census.unmatched, std::vector<std::string>{"--container db"});
}

// This is what an agent sees inside a node of kind (Kubernetes in Docker). Its cgroup mount and its
// runtime's files are those of the node's container, but the kernel reports paths from the real
// host's root. The container's own cgroup must be cut off the front of those paths.
TEST_F(Directories, InABranchOfTheTreeReportedPathsAreShortened) {
  start();
  add_cri(kB, "api");
  const Id id = make_cgroup(kPod + '/' + kB);
  directory_->created(id, docker_scope(kA) + kPod + '/' + kB);
  settle();
  EXPECT_EQ(name(id), "prod/api-0/api");
  EXPECT_NE(directory_->census({}).blind_spot.find("--host-root"), std::string::npos);
}

TEST_F(Directories, NothingWaitsForAHungThread) {
  directory_.emplace(Directory::NamingOptions{.mount = tree()});
  settle();
  directory_->created(7, kAlice + "/user.slice/libpod-" + kA + ".scope");
  ASSERT_TRUE(eventually([] { return user_lookup == kHung; }));
  directory_->created(8, "/system.slice/backup.service");
  EXPECT_EQ(name(8), "backup.service");
  EXPECT_TRUE(directory_->find(7)->pending);
  EXPECT_EQ(directory_->census({}).unnamed, 1);
  EXPECT_FALSE(directory_->wait_until_settled(10ms));
  directory_.reset();
  user_lookup = kReleased;
  user_lookup.notify_all();
}

}  // namespace
}  // namespace lockblame::cgroup
