// paths.jsonl has cgroup paths in the forms that public runtimes and bug reports show, with made-up
// ids and names. Its expected values are model-labelled. An expected value of null means that the
// field must be empty, and a field that is not listed is not checked.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

const std::map<std::string, std::string Identity::*> kFields = {
    {"name", &Identity::name},
    {"unit", &Identity::unit},
    {"container.id", &Identity::container_id},
    {"container.runtime", &Identity::runtime},
    {"container.outer_id", &Identity::outer_id},
    {"k8s.pod.uid", &Identity::pod_uid},
    {"k8s.pod.qos", &Identity::pod_qos},
};

std::vector<nlohmann::json> cases() {
  std::vector<nlohmann::json> all;
  std::ifstream file(TESTS_DIR "/unit/cgroup/paths.jsonl");
  for (std::string line; std::getline(file, line);) all.push_back(nlohmann::json::parse(line));
  return all;
}

TEST(Layout, ReadsEveryKnownShape) {
  ASSERT_GT(cases().size(), 80);
  for (const auto& one : cases()) {
    const Identity identity = identify_path(one["path"].get<std::string>());
    for (const auto& [key, value] : one["expect"].items()) {
      EXPECT_EQ(key == "role" ? std::string(word(identity.role)) : identity.*kFields.at(key),
                value.is_null() ? "" : value.get<std::string>())
          << key << " of " << identity.cgroup_path;
    }
  }
}

// A workload can create cgroups below its own, and name them like any runtime's. Whichever known
// path it copies there, the result must still be traced back to that workload.
TEST(Layout, NoShapeLetsATenantPassAsAnother) {
  for (const std::string& home : {docker_scope(kA), kPod + '/' + kA, std::string("/lxc/orchard"),
                                  std::string("/system.slice/runner.service")}) {
    const Identity tenant = identify_path(home);
    for (const auto& one : cases()) {
      const Identity forged = identify_path(home + one["path"].get<std::string>());
      const Identity& owner = forged.maker ? *forged.maker : forged;
      EXPECT_TRUE(forged.name == tenant.name || forged.name.starts_with(tenant.name + '/'))
          << forged.cgroup_path;
      EXPECT_EQ(owner.workload_key, tenant.workload_key) << forged.cgroup_path;
      EXPECT_EQ(owner.pod_uid, tenant.pod_uid) << forged.cgroup_path;
      EXPECT_EQ(forged.unit, tenant.unit) << forged.cgroup_path;
    }
  }
}

TEST(Layout, NamesByShortIdThenUnitThenPath) {
  EXPECT_EQ(identify_path(docker_scope(kA)).name, "aaaaaaaaaaaa");
  EXPECT_EQ(identify_path("/system.slice/backup.service/worker").name, "backup.service");
  EXPECT_EQ(identify_path("/batch/nightly").name, "/batch/nightly");
  EXPECT_EQ(identify_path("/").name, "/");
}

TEST(Layout, AUsersOwnUnitIsToldFromTheHosts) {
  const Identity own = identify_path(kAlice + "/app.slice/backup.service");
  EXPECT_EQ(own.name, "user@1207.service/backup.service");
  EXPECT_EQ(own.unit, "backup.service");
  EXPECT_EQ(identify_path(kAlice + "/app.slice/backup.service/libpod-payload-" + kA).name,
            "user@1207.service/backup.service/aaaaaaaaaaaa");
  EXPECT_EQ(identify_path(kAlice).name, "user@1207.service");
}

// Saved events have no `workload_key`, so their key is worked out from the names and the path.
TEST(Layout, TheKeyInEventsJoinsAChildCgroupToItsWorkloadAsTheAgentDoes) {
  int checked = 0;
  for (const auto& one : cases()) {
    const Identity parent = identify_path(one["path"].get<std::string>());
    const Identity child = identify_path(parent.cgroup_path + "/worker");
    if (parent.workload_key.empty() || parent.name != child.name) continue;
    ++checked;
    EXPECT_EQ(key_of(parent) == key_of(child), parent.workload_key == child.workload_key)
        << parent.cgroup_path;
  }
  EXPECT_GT(checked, 20);
}

TEST(Layout, KeepsTheOutermostOfThreeContainers) {
  const Identity inner = identify_path("/docker/" + kA + "/docker/" + kB + "/docker/" + kC);
  EXPECT_EQ(inner.container_id, kC);
  EXPECT_EQ(inner.outer_id, kA);
  EXPECT_EQ(inner.name, "aaaaaaaaaaaa/cccccccccccc");
}

TEST(Layout, TakesOnlyWholeIds) {
  for (const std::string& id : {kA.substr(1), kA + 'a', std::string(64, 'A'), kA + "-init"}) {
    EXPECT_EQ(identify_path("/docker/" + id).container_id, "");
    EXPECT_EQ(identify_path(docker_scope(id)).container_id, "");
  }
}

}  // namespace
}  // namespace lockblame::cgroup
