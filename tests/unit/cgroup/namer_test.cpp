#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

const std::string kTasks = "run/containerd/io.containerd.runtime.v2.task/";
const std::string kPodman = "var/lib/containers/storage";
const std::string kKubeletLabels = R"("io.kubernetes.pod.namespace":"prod",
    "io.kubernetes.pod.name":"api-0","io.kubernetes.container.name":"api")";

class Runtimes : public testing::Test, public FakeHost {};

TEST_F(Runtimes, DockerGivesNameImageAndChosenLabels) {
  write(docker_file(kA), R"({"Name":"/web","Mounts":[{"Name":"volume"}],"Config":{"Image":"web:3",
        "Env":["team=secret"],"Labels":{"team":"shop","token":"secret"}}})");
  sources.labels = {"team", "absent"};
  const Identity web = identify(docker_scope(kA) + "/init.scope");
  EXPECT_EQ(web.name, "web");
  EXPECT_EQ(web.image, "web:3");
  EXPECT_EQ(web.labels, (decltype(web.labels){{"team", "shop"}}));
}

TEST_F(Runtimes, TheFileTellsTheRuntimeOfABareId) {
  add_docker(kA, "web");
  write(kTasks + "moby/" + kA + "/config.json", "{}");
  EXPECT_EQ(identify("/default/" + kA).runtime, "docker");
}

TEST_F(Runtimes, KubeletLabelsCountOnlyInAPod) {
  write(docker_file(kA), R"({"Name":"/web","Config":{"Labels":{)" + kKubeletLabels + "}}}");
  EXPECT_EQ(identify(kPod + '/' + kA).name, "prod/api-0/api");
  EXPECT_EQ(identify(docker_scope(kA)).name, "web");
}

TEST_F(Runtimes, PodmanFollowsARenameAndReadsBothLists) {
  write(kPodman + "/overlay-containers/containers.json",
        R"([{"names":["new","alias"],"id":")" + kA +
            R"(","metadata":"{\"image-name\":\"db:9\",\"name\":\"old\"}"},{"id":")" + kC + "\"}]");
  write(kPodman + "/overlay-containers/volatile-containers.json",
        R"([{"id":")" + kB + R"(","names":["brief"]}])");
  EXPECT_EQ(identify("/machine.slice/libpod-" + kA + ".scope/container").name, "new");
  EXPECT_EQ(identify("/machine.slice/libpod-conmon-" + kA + ".scope").image, "db:9");
  EXPECT_EQ(identify("/machine.slice/libpod-" + kB + ".scope").name, "brief");
  EXPECT_TRUE(naming("/machine.slice/libpod-" + kC + ".scope").unnamed);
}

TEST_F(Runtimes, AQuadletIsNamedOnlyWherePodmanPutIt) {
  const std::string real = "/system.slice/ledger.service/libpod-payload-" + kA;
  add_podman(kPodman, kA, "ledger");
  write(kPodman + "/overlay-containers/" + kA + "/userdata/config.json",
        R"({"linux":{"cgroupsPath":")" + real + "\"}}");
  EXPECT_EQ(identify(real).name, "ledger");
  EXPECT_EQ(identify(real).unit, "ledger.service");
  EXPECT_EQ(identify("/system.slice/runner.service/libpod-payload-" + kA).name,
            "runner.service/aaaaaaaaaaaa");
}

TEST_F(Runtimes, ContainerdNamesPodsAndSandboxes) {
  add_cri(kA, "api");
  write(kTasks + "k8s.io/" + kB + "/config.json", R"({"annotations":{
        "io.kubernetes.cri.container-type":"sandbox","io.kubernetes.cri.sandbox-name":"api-0",
        "io.kubernetes.cri.sandbox-namespace":"prod"}})");
  const Identity api = identify(kPod + '/' + kA);
  EXPECT_EQ(api.name, "prod/api-0/api");
  EXPECT_EQ(api.container_name, "api");
  EXPECT_EQ(api.image, "api:2");
  EXPECT_EQ(api.runtime, "containerd");
  EXPECT_EQ(identify(kPod + '/' + kB).name, "prod/api-0");
  EXPECT_EQ(identify(kPod + '/' + kB).role, Role::kSandbox);
}

TEST_F(Runtimes, NerdctlUnderK3s) {
  write("run/k3s/containerd/io.containerd.runtime.v2.task/default/" + kA + "/config.json",
        R"({"annotations":{"nerdctl/name":"cache"}})");
  EXPECT_EQ(identify("/system.slice/nerdctl-" + kA + ".scope").name, "cache");
}

TEST_F(Runtimes, AContainerdTaskCanHaveAnyId) {
  write(kTasks + "jobs/render/config.json", R"({"linux":{"cgroupsPath":"/jobs/render"}})");
  write(kTasks + "jobs/moved/config.json", R"({"linux":{"cgroupsPath":"/elsewhere"}})");
  add_docker(kB, "web");
  EXPECT_EQ(identify("/jobs/render/child").name, "render");
  EXPECT_EQ(identify("/jobs/render").role, Role::kContainer);
  EXPECT_EQ(identify("/jobs/render/docker/" + kB).name, "render/bbbbbbbbbbbb");
  EXPECT_EQ(identify("/jobs/moved").role, Role::kHost);
}

TEST_F(Runtimes, Crio) {
  write("run/containers/storage/overlay-containers/" + kA + "/userdata/config.json",
        R"({"annotations":{"io.kubernetes.cri-o.ImageName":"api:2",)" + kKubeletLabels + "}}");
  const Identity api = identify(kPod + "/crio-" + kA + "/container");
  EXPECT_EQ(api.name, "prod/api-0/api");
  EXPECT_EQ(api.image, "api:2");
  EXPECT_EQ(identify(kPod + "/crio-conmon-" + kA).role, Role::kMonitor);
}

TEST_F(Runtimes, UnderCrioAPodCannotAnnotateItselfIntoAnotherNamespace) {
  write("run/containers/storage/overlay-containers/" + kA + "/userdata/config.json",
        R"({"annotations":{"io.kubernetes.cri-o.Labels":
            "{\"io.kubernetes.pod.namespace\":\"test\"}",)" +
            kKubeletLabels + "}}");
  EXPECT_EQ(identify(kPod + "/crio-" + kA).name, "test/api-0/api");
}

TEST_F(Runtimes, KubeletLogsStandIn) {
  std::filesystem::create_symlink("/gone",
                                  at("var/log/containers/api-0_prod_side-car-" + kA + ".log"));
  write("var/log/pods/prod_api-0_" + kUid + "/api/0.log", "");
  EXPECT_EQ(identify(kPod + '/' + kA).name, "prod/api-0/side-car");
  EXPECT_FALSE(naming(kPod + '/' + kA).unnamed);
  EXPECT_EQ(identify(kPod).name, "prod/api-0");
  EXPECT_EQ(identify(kPod + '/' + kB).name, "bbbbbbbbbbbb");
  EXPECT_EQ(identify(kPod + '/' + kB).pod_name, "api-0");
  EXPECT_TRUE(naming(kPod + '/' + kB).unnamed);
}

TEST_F(Runtimes, TheKubeletsLinksAloneNameAPodEvenWhenCut) {
  std::filesystem::create_symlink("/var/log/pods/prod_api-0_" + kUid + "/api/0.log",
                                  at("var/log/containers/api-0_prod_api-" + kA.substr(9) + ".log"));
  EXPECT_EQ(identify(kPod + '/' + kA).name, "prod/api-0/api");
  EXPECT_EQ(identify(kPod).name, "prod/api-0");
}

TEST_F(Runtimes, PodmansTransientStoreAndDockersRemappedRoot) {
  write("run/containers/storage/overlay-containers/volatile-containers.json",
        R"([{"id":")" + kA + R"(","names":["brief"]}])");
  write("var/lib/docker/1000.1000/containers/" + kB + "/config.v2.json", R"({"Name":"/web"})");
  EXPECT_EQ(identify("/machine.slice/libpod-" + kA + ".scope").name, "brief");
  EXPECT_EQ(identify(docker_scope(kB)).name, "web");
}

TEST_F(Runtimes, UnderCrioAContainerHasTheLabelsAndOwnerOfItsSandbox) {
  const std::string folder = "run/containers/storage/overlay-containers/";
  write(folder + kA + "/userdata/config.json",
        R"({"annotations":{"io.kubernetes.cri-o.Image":"api:2","io.kubernetes.cri-o.SandboxID":")" +
            kB + "\"," + kKubeletLabels + "}}");
  write(folder + kB + "/userdata/config.json",
        R"({"annotations":{"app":"shop","statefulset.kubernetes.io/pod-name":"api-0",
            "io.kubernetes.pod.name":"api-0","io.kubernetes.container.name":"POD"}})");
  sources.labels = {"app"};
  const Identity api = identify(kPod + "/crio-" + kA);
  EXPECT_EQ(api.labels.at("app") + ' ' + api.image, "shop api:2");
  EXPECT_EQ(api.owner_kind + '/' + api.owner_name, "StatefulSet/api");
}

TEST_F(Runtimes, AMovedRootIsTheHostsPathOrOurOwn) {
  write("data/containers/" + kA + "/config.v2.json", R"({"Name":"/web"})");
  for (const auto& root : {std::filesystem::path("/data"), sources.host_root / "data"}) {
    sources.runtime_roots["docker"] = root;
    EXPECT_EQ(identify(docker_scope(kA)).name, "web") << root;
  }
}

TEST_F(Runtimes, AnAbsoluteLinkStaysInTheHostRoot) {
  write("data/containers/" + kA + "/config.v2.json", R"({"Name":"/web"})");
  std::filesystem::create_symlink("/data", at("var/lib/docker"));
  EXPECT_EQ(identify(docker_scope(kA)).name, "web");
}

TEST_F(Runtimes, ACgroupNamedAfterANeighbourGetsNoneOfItsNames) {
  add_docker(kA, "ci");
  add_cri(kB, "api");
  const Identity forged = identify(docker_scope(kA) + kPod + '/' + kB);
  EXPECT_EQ(forged.name, "ci/bbbbbbbbbbbb");
  EXPECT_EQ(forged.container_name + forged.pod_name + forged.k8s_namespace + forged.image, "");
  EXPECT_EQ(identify(docker_scope(kA) + "/lxc.payload.api").name, "ci/api");
}

TEST_F(Runtimes, AContainerMadeInAPodStaysInThatPod) {
  add_cri(kA, "runner");
  const Identity job = identify(kPod + '/' + kA + "/docker/" + kB);
  EXPECT_EQ(job.name, "prod/api-0/runner/bbbbbbbbbbbb");
  EXPECT_EQ(job.k8s_namespace, "prod");
}

TEST_F(Runtimes, RefusesUnknownRuntimesAndMissingRoots) {
  EXPECT_NO_THROW(check(sources));
  EXPECT_THROW(check({.runtime_roots = {{"rkt", "/data"}}}), std::invalid_argument);
  EXPECT_THROW(check({.host_root = sources.host_root / "absent"}), std::invalid_argument);
}

}  // namespace
}  // namespace lockblame::cgroup
