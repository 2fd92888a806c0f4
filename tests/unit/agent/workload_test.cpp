#include "agent/pipeline/workload.h"

#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::agent {
namespace {

using cgroup::docker_scope;
using cgroup::kA;
using cgroup::kB;
using cgroup::kC;
using cgroup::kPod;

TEST(Workload, NamesBecomeTextAndLabelKeysLoseTheirDots) {
  const event::Workload workload =
      to_workload({{.name = "w\xff\n", .labels = {{"com.example.team", "\x1b"}}}, 4711});
  EXPECT_EQ(workload.cgroup_id, "4711");
  EXPECT_EQ(workload.name, "w\\xff\\x0a");
  EXPECT_EQ(workload.labels.at("com_example_team"), "\\x1b");
  EXPECT_EQ(to_workload({}).cgroup_id, "");
}

std::vector<Filters> one_of_each_filter() {
  std::vector<Filters> all = {{.pods = {{"api-0"}}},
                              {.pod_uids = {{cgroup::kUid}}},
                              {.namespaces = {{"prod"}}},
                              {.units = {{"runner"}}}};
  for (const char* glob : {"ci", "ci/*", "api", "prod/*", "aaaa", "bbbb", "cccc", "*"}) {
    all.push_back({.containers = {{glob}}});
  }
  return all;
}

TEST(Workload, SelectorsChooseTheSameFromSavedEvents) {
  const cgroup::FakeHost host;
  host.add_docker(kA, "ci");
  host.add_cri(kB, "api");
  for (const std::string& path :
       {docker_scope(kA), kPod + '/' + kB, docker_scope(kA) + kPod + '/' + kB,
        kPod + '/' + kB + "/docker/" + kC, "/system.slice/runner.service/docker/" + kA}) {
    const cgroup::Identity live = host.identify(path);
    std::string from_live;
    std::string from_saved;
    for (const Filters& filters : one_of_each_filter()) {
      from_live += to_selector(filters).matches(live) ? 'y' : 'n';
      from_saved += to_selector(filters).matches(to_identity(to_workload(live))) ? 'y' : 'n';
    }
    EXPECT_EQ(from_saved, from_live) << path;
    EXPECT_NE(from_live.find('y'), std::string::npos) << path;
  }
}

}  // namespace
}  // namespace lockblame::agent
