#include "cgroup/relation.h"

#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

std::string_view between(const std::string& one, const std::string& other) {
  EXPECT_EQ(relation(identify_path(one), identify_path(other)),
            relation(identify_path(other), identify_path(one)));
  return word(relation(identify_path(one), identify_path(other)));
}

TEST(Relation, SelfIsTheContainerElseTheUnitElseTheCgroup) {
  EXPECT_EQ(between(docker_scope(kA), docker_scope(kA) + "/system.slice/cron.service"), "self");
  EXPECT_EQ(between("/machine.slice/libpod-conmon-" + kA + ".scope",
                    "/machine.slice/libpod-" + kA + ".scope/container"),
            "self");
  EXPECT_EQ(between("/system.slice/db.service/a", "/system.slice/db.service/b"), "self");
  EXPECT_EQ(between("/batch/a", "/batch/a"), "self");
  EXPECT_EQ(between("/", "/"), "self");
  EXPECT_EQ(between("/batch/a", "/batch/b"), "neighbour");
  EXPECT_EQ(between("/batch", "/batch/b"), "neighbour");
  EXPECT_EQ(between(docker_scope(kA), docker_scope(kB)), "neighbour");
}

TEST(Relation, PodIsAnotherContainerOfThePod) {
  const std::string podman_pod = "/machine.slice/machine-libpod_pod_" + kC + ".slice/libpod-";
  EXPECT_EQ(between(kPod + '/' + kA, kPod + '/' + kB), "pod");
  EXPECT_EQ(between(kPod + '/' + kA + "/docker/" + kC, kPod + '/' + kB), "pod");
  EXPECT_EQ(between(podman_pod + kA + ".scope", podman_pod + kB + ".scope"), "pod");
  EXPECT_EQ(between(kPod + '/' + kA, "/kubepods/burstable/pod" + kC.substr(32) + '/' + kB),
            "neighbour");
}

TEST(Relation, EqualNamesOfDifferentTenantsAreNeighbours) {
  const std::string bob = "/user.slice/user-1300.slice/user@1300.service";
  for (const std::string& tenant : {kAlice, docker_scope(kC), std::string("/lxc/orchard"),
                                    std::string("/system.slice/runner.service")}) {
    for (const std::string& copied :
         {docker_scope(kA), kPod + '/' + kA, std::string("/system.slice/backup.service"),
          std::string("/lxc.payload.web")}) {
      EXPECT_EQ(between(copied, tenant + copied), "neighbour") << tenant + copied;
      EXPECT_EQ(between(bob + copied, tenant + copied), "neighbour") << tenant + copied;
    }
  }
}

TEST(Relation, IsUnknownWhereTheCgroupsCannotTell) {
  EXPECT_EQ(between("/libpod_parent/conmon", "/libpod_parent/conmon"), "unknown");
  EXPECT_EQ(word(relation({.id = 7}, identify_path("/batch"))), "unknown");
  EXPECT_EQ(word(relation({.id = 7}, {.id = 8})), "unknown");
  EXPECT_EQ(word(relation({.id = 7}, {.id = 7})), "self");
}

}  // namespace
}  // namespace lockblame::cgroup
