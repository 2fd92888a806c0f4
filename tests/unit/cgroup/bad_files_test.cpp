#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

const std::string kWhole = R"({"Name":"/web","Config":{"Image":"web:3"}})";

class BadFiles : public testing::Test, public FakeHost {
 protected:
  bool costs_only_the_name() const {
    const Naming found = naming(docker_scope(kA));
    return found.unnamed && found.identity.name == "aaaaaaaaaaaa" && found.identity.image.empty();
  }
};

TEST_F(BadFiles, Missing) {
  EXPECT_TRUE(costs_only_the_name());
}

TEST_F(BadFiles, CutShortAnywhere) {
  for (std::size_t size = 0; size <= kWhole.size(); ++size) {
    write(docker_file(kA), kWhole.substr(0, size));
    EXPECT_EQ(costs_only_the_name(), size < kWhole.size()) << size;
  }
}

TEST_F(BadFiles, OfAnotherShape) {
  for (const std::string& text :
       {std::string("[]"), std::string("\"web\""), std::string(R"({"Name":7})"),
        std::string(R"({"Name":["web"]})"), std::string(100'000, '[')}) {
    write(docker_file(kA), text);
    EXPECT_TRUE(costs_only_the_name()) << text.substr(0, 20);
  }
}

TEST_F(BadFiles, Huge) {
  write(docker_file(kA), kWhole + std::string(Folder::kMaxFileBytes, ' '));
  EXPECT_TRUE(costs_only_the_name());
}

TEST_F(BadFiles, AFifoWithNoWriter) {
  ASSERT_EQ(mkfifo(at(docker_file(kA)).c_str(), 0600), 0);
  EXPECT_TRUE(costs_only_the_name());
}

TEST_F(BadFiles, ALinkToAnothersFile) {
  add_docker(kB, "victim");
  fs::create_symlink('/' + docker_file(kB), at(docker_file(kA)));
  EXPECT_TRUE(costs_only_the_name());
}

TEST_F(BadFiles, ALongValueIsClipped) {
  add_docker(kA, std::string(100'000, 'x'));
  EXPECT_EQ(identify(docker_scope(kA)).name, std::string(kMaxValueBytes, 'x'));
}

class Rootless : public testing::Test, public FakeHost {
 protected:
  Rootless() { write("etc/passwd", "root:x:0:0::/root:/bin/sh\nalice:x:1207:7::/home/alice:\n"); }

  std::string name() const { return identify(kAlice + "/user.slice/libpod-" + kA + ".scope").name; }

  const std::string storage_ = "home/alice/.local/share/containers/storage";
  const std::string list_ = storage_ + "/overlay-containers/containers.json";
};

TEST_F(Rootless, ReadsTheUsersOwnFiles) {
  add_podman(storage_, kA, "photos");
  write("home/alice/.local/share/docker/containers/" + kB + "/config.v2.json", kWhole);
  EXPECT_EQ(name(), "photos");
  EXPECT_EQ(identify(kAlice + "/user.slice/docker-" + kB + ".scope").name, "web");
}

TEST_F(Rootless, NeverReadsTheHosts) {
  add_podman("var/lib/containers/storage", kA, "victim");
  write("var/log/containers/api-0_prod_api-" + kA + ".log", "");
  EXPECT_EQ(name(), "aaaaaaaaaaaa");
}

TEST_F(Rootless, FollowsNoLink) {
  add_podman("home/alice/other", kA, "victim");
  fs::create_symlink("../../../other", at(storage_));
  ASSERT_TRUE(fs::exists(sources.host_root / list_));
  EXPECT_EQ(name(), "aaaaaaaaaaaa");
}

TEST_F(Rootless, ReadsNoFileOfAnotherOwner) {
  add_podman(storage_, kA, "victim");
  if (chown(at(list_).c_str(), getuid() + 1, -1) != 0) GTEST_SKIP() << "chown needs root";
  EXPECT_EQ(name(), "aaaaaaaaaaaa");
}

TEST_F(Rootless, DoesNotWaitOnAFifo) {
  ASSERT_EQ(mkfifo(at(list_).c_str(), 0600), 0);
  EXPECT_EQ(name(), "aaaaaaaaaaaa");
}

TEST_F(Rootless, CannotSpellAPodsName) {
  add_podman(storage_, kA, "prod/api-0/api");
  EXPECT_EQ(name(), "aaaaaaaaaaaa");
  write("home/alice/.local/share/docker/containers/" + kB + "/config.v2.json",
        R"({"Name":"/web","Config":{"Labels":{"io.kubernetes.pod.namespace":"prod",
            "io.kubernetes.pod.name":"api-0"}}})");
  EXPECT_EQ(identify(kAlice + kPod + '/' + kB).name, "user@1207.service/bbbbbbbbbbbb");
}

}  // namespace
}  // namespace lockblame::cgroup
