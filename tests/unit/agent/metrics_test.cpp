#include <gmock/gmock.h>

#include <set>

#include "agent/metrics/registry.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using namespace testing;

event::Contention measured_row(const std::string& waiter, event::Nanos total) {
  return {.relation = "neighbour",
          .lock = event::Lock{.name = "zone.lock", .kind = "spinlock"},
          .wait = {.count = 2, .total = total},
          .waiter = event::Party{{.name = waiter, .cgroup_id = "1", .pod_name = "shop"}},
          .holder = event::Party{{.name = "backup", .cgroup_id = "2"}}};
}

std::string sample(const std::string& metric, const std::string& waiter, const std::string& value) {
  return "\n" + metric + "{waiter=\"" + waiter +
         R"(",waiter_pod="shop",kind="spinlock",relation="neighbour"} )" + value + "\n";
}

class Metrics : public Test {
 protected:
  void count(const std::vector<event::Contention>& rows) {
    for (const auto& row : rows) registry_.count(row, now_);
  }
  std::string page() { return registry_.render({.events = 9}, {}, 3, now_); }

  std::set<std::uint64_t> alive_{1, 2};
  Registry::Time now_;
  Registry registry_{2, [this](std::uint64_t cgroup) { return alive_.contains(cgroup); }};
};

TEST_F(Metrics, AddUpOverWindows) {
  count({measured_row("web", 400ms)});
  count({measured_row("web", 1100ms)});
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_wait_seconds_total", "web", "1.5")));
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_waits_total", "web", "4")));
  EXPECT_THAT(page(), HasSubstr(R"(_total{holder="backup",waiter="web",lock="zone.lock"} 1.5)"));
  EXPECT_THAT(page(), HasSubstr("\nlockblame_stalls_ongoing 3\n"));
  EXPECT_THAT(page(), HasSubstr("\nlockblame_lost_total{reason=\"events\"} 9\n"));
}

TEST_F(Metrics, BlameNobodyWithoutAHolder) {
  auto unproved = measured_row("web", 1s);
  unproved.holder.reset();
  count({unproved});
  EXPECT_THAT(page(), Not(HasSubstr("lockblame_blame_seconds_total{")));
}

TEST_F(Metrics, OverflowKeepsTheTotal) {
  count({measured_row("a", 1s), measured_row("b", 2s), measured_row("c", 4s), measured_row("d", 8s),
         measured_row("a", 16s)});
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_wait_seconds_total", "a", "17")));
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_wait_seconds_total", "b", "2")));
  EXPECT_THAT(page(), HasSubstr("{holder=\"(other)\",waiter=\"(other)\",lock=\"(other)\"} 12\n"));
}

TEST_F(Metrics, ASeriesOutlivesItsWorkloadByMinutesHoweverQuiet) {
  count({measured_row("web", 1s)});
  now_ += 5h;
  EXPECT_THAT(page(), HasSubstr("holder=\"backup\""));
  alive_.erase(2);
  now_ += 9min;
  EXPECT_THAT(page(), HasSubstr("holder=\"backup\""));
  now_ += 2min;
  EXPECT_THAT(page(), Not(HasSubstr("holder=\"backup\"")));
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_waits_total", "web", "2")));
}

TEST_F(Metrics, AStallCountsOnceHoweverOftenItIsReported) {
  const auto report = [&](const std::string& id, bool ongoing) {
    const auto like = measured_row("web", 1s);
    const event::Stall stall{.id = id,
                             .ongoing = ongoing,
                             .relation = like.relation,
                             .lock = *like.lock,
                             .waiter = *like.waiter};
    registry_.count(event::Event{.body = stall}, now_);
  };
  report("long", true);
  report("long", true);
  report("short", false);
  report("long", false);
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_stalls_total", "web", "2")));
}

TEST_F(Metrics, NamesStayText) {
  count({measured_row("a\"} 1\n\xff", 1s), measured_row("a\"} 1\\x0a\\xff", 1s)});
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_waits_total", R"(a\"} 1\\x0a\\xff)", "4")));
}

}  // namespace
}  // namespace lockblame::agent
