#include "agent/trace/watch_list.h"

#include <gmock/gmock.h>

#include <ranges>

namespace lockblame::agent {
namespace {

using event::Role;
using testing::ElementsAre;

// The watch list for a made-up host, with room for `room` workloads. The host has one slice. In it
// are a service with a child cgroup, and a container with a second container nested inside.
WatchList watched(std::size_t room, const std::set<cgroup::Id>& first = {}) {
  std::vector<std::shared_ptr<const cgroup::Identity>> living;
  const auto add = [&living](cgroup::Id id, Role role, const char* path,
                             std::vector<cgroup::Id> above) {
    cgroup::Identity identity{{.role = role, .cgroup_path = path}, id};
    identity.ancestors = std::move(above);
    living.push_back(std::make_shared<cgroup::Identity>(std::move(identity)));
  };
  add(cgroup::kRootId, Role::kHost, "/", {});
  add(2, Role::kGroup, "/slice", {});
  add(3, Role::kHost, "/slice/service", {2});
  add(4, Role::kHost, "/slice/service/child", {2, 3});
  add(5, Role::kContainer, "/slice/outer", {2});
  add(6, Role::kContainer, "/slice/outer/inner", {2, 5});
  return choose_watched(
      living, [](cgroup::Id id) { return id == 4 ? 3 : id; }, [](const auto&) { return true; },
      first, room);
}

std::vector<cgroup::Id> ids_in(const WatchList& list) {
  const auto ids = std::views::keys(list.paths);
  return {ids.begin(), ids.end()};
}

TEST(WatchList, HasEachWorkloadOnceAndNoSlice) {
  EXPECT_THAT(ids_in(watched(10)), ElementsAre(3, 5, 6));
  EXPECT_EQ(watched(10).left_out, 0);
}

TEST(WatchList, WithLittleRoomHasWaitersAndThenContainers) {
  EXPECT_THAT(ids_in(watched(2)), ElementsAre(5, 6));
  EXPECT_THAT(ids_in(watched(2, {3})), ElementsAre(3, 5));
  EXPECT_EQ(watched(2).left_out, 1);
}

}  // namespace
}  // namespace lockblame::agent
