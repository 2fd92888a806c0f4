#include "cgroup/runtime/owner.h"

#include <gtest/gtest.h>

#include <map>

#include "cgroup/selector.h"

namespace lockblame::cgroup {
namespace {

std::string owner_by(const std::string& pod, const std::map<std::string, std::string>& labels) {
  OwnerMarks marks;
  for (const auto& [key, value] : labels) marks.read(key, value);
  const auto owner = marks.owner_of(pod);
  return owner ? owner->kind + '/' + owner->name : "";
}

TEST(Owners, ALabelAndTheNameMustAgree) {
  EXPECT_EQ(owner_by("my-web-5d4f-x2x4q", {{"pod-template-hash", "5d4f"}}), "Deployment/my-web");
  EXPECT_EQ(owner_by("my-web-5d4f-x2x4q", {}), "");
  EXPECT_EQ(owner_by("my-web-5d4f-x2x4q", {{"pod-template-hash", "77c"}}), "");
  EXPECT_EQ(owner_by("my-web-5d4f-debug", {{"pod-template-hash", "5d4f"}}), "");
  EXPECT_EQ(owner_by("db-0-copy", {{"statefulset.kubernetes.io/pod-name", "db-0"}}), "");
  EXPECT_EQ(owner_by("sum-3-x2x4q", {{"job-name", "sum"}}), "Job/sum");
  EXPECT_EQ(owner_by("sum-x2x4q", {{"job-name", "sum"}, {"pod-template-generation", "1"}}), "");
}

TEST(Owners, AreChosenByNameNamespaceOrKind) {
  Identity pod;
  pod.k8s_namespace = "shop";
  pod.owner_kind = "Deployment";
  pod.owner_name = "web";
  const auto is_chosen_by = [&](const std::string& glob) {
    return Selector({.owners = {{glob}, {}}}).matches(pod);
  };
  for (const char* glob : {"web", "w*", "shop/web", "deployment/web"})
    EXPECT_TRUE(is_chosen_by(glob)) << glob;
  for (const char* glob : {"shop*", "job/web", "api"}) EXPECT_FALSE(is_chosen_by(glob)) << glob;
}

}  // namespace
}  // namespace lockblame::cgroup
