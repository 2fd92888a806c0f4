#include "cgroup/selector.h"

#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

using Texts = std::vector<std::string>;

const std::string kWeb = "db63" + kA.substr(4);

class Selecting : public testing::Test, public FakeHost {
 protected:
  Selecting() {
    add_docker(kWeb, "web");
    add_docker(kC, "ci");
    add_cri(kB, "api");
    for (const std::string& path :
         {docker_scope(kWeb), kPod + '/' + kB, docker_scope(kC) + kPod + '/' + kWeb,
          std::string("/system.slice/mail@eu\\x2dwest.service"), std::string("/batch")}) {
      all_.push_back(std::make_shared<const Identity>(identify(path)));
    }
  }

  Texts chosen(const Selector::NameGlobs& fields) const {
    Texts names;
    for (const auto& one : all_) {
      if (Selector(fields).matches(*one)) names.push_back(one->name);
    }
    return names;
  }

  std::vector<std::shared_ptr<const Identity>> all_;
  const std::string api_ = "prod/api-0/api";
  const std::string nested_ = "ci/db63aaaaaaaa";
  const std::string mail_ = "mail@eu\\x2dwest.service";
};

TEST_F(Selecting, NothingGivenChoosesAll) {
  EXPECT_TRUE(Selector().empty());
  EXPECT_TRUE(Selector(Selector::NameGlobs{}).empty());
  EXPECT_FALSE(Selector({.units = {{}, {"x"}}}).empty());
  EXPECT_EQ(chosen({}).size(), all_.size());
}

TEST_F(Selecting, ContainersByNameGlobOrIdPrefix) {
  EXPECT_EQ(chosen({.containers = {{"w*", "api"}}}), (Texts{"web", api_}));
  EXPECT_EQ(chosen({.containers = {{"prod/*/api"}}}), Texts{api_});
  EXPECT_EQ(chosen({.containers = {{"db63"}}}), Texts{"web"});
  EXPECT_EQ(chosen({.containers = {{kWeb}}}), Texts{"web"});
  EXPECT_EQ(chosen({.containers = {{"*"}}}), (Texts{"web", api_, nested_}));
}

TEST_F(Selecting, AShortNameIsNotAnIdPrefix) {
  EXPECT_EQ(chosen({.containers = {{"db", "d*", "we"}}}), Texts{});
}

TEST_F(Selecting, PodsByNameNamespaceOrUid) {
  EXPECT_EQ(chosen({.pods = {{"api-?"}}}), Texts{api_});
  EXPECT_EQ(chosen({.pods = {{"prod/api-0"}}}), Texts{api_});
  EXPECT_EQ(chosen({.namespaces = {{"*"}}}), Texts{api_});
  EXPECT_EQ(chosen({.pod_uids = {{kUid}}}), Texts{api_});
  EXPECT_TRUE(Selector({.pod_uids = {{kUid}}}).matches(identify_path(kPod + '/' + kA)));
}

TEST_F(Selecting, UnitsAsSystemctlTakesThem) {
  EXPECT_EQ(chosen({.units = {{mail_}}}), Texts{mail_});
  EXPECT_EQ(chosen({.units = {{"mail@eu\\x2dwest"}}}), Texts{mail_});
  EXPECT_EQ(chosen({.units = {{"mail@*"}}}), Texts{mail_});
}

TEST_F(Selecting, AllFieldsMustHoldAndAnExclusionWins) {
  EXPECT_EQ(chosen({.containers = {{"web", "api"}}, .namespaces = {{"prod"}}}), Texts{api_});
  EXPECT_EQ(chosen({.containers = {{"web", "api"}, {"a*"}}}), Texts{"web"});
}

TEST_F(Selecting, AContainersOwnContainersGoWithIt) {
  EXPECT_EQ(chosen({.containers = {{"ci"}}}), Texts{nested_});
  EXPECT_EQ(chosen({.containers = {{"ci/db*"}}}), Texts{nested_});
  EXPECT_EQ(chosen({.containers = {{}, {kWeb}}, .pod_uids = {{}, {kUid}}}),
            (Texts{nested_, mail_, "/batch"}));
}

TEST_F(Selecting, ListsWhatMatchesNothing) {
  const Selector selector({.containers = {{"web", "wbe"}}, .namespaces = {{}, {"prod", "test"}}});
  EXPECT_EQ(selector.unmatched(all_), (Texts{"--container wbe", "--exclude-namespace test"}));
}

}  // namespace
}  // namespace lockblame::cgroup
