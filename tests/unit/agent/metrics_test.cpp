#include <gmock/gmock.h>

#include <set>

#include "agent/metrics/registry.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using namespace testing;

event::Row measured_row(const std::string& waiter, event::Nanos total) {
  event::Row row{{.awaited = event::Lock{.name = "zone.lock", .kind = "spinlock"},
                  .relation = event::Relation::kNeighbour,
                  .waiter = event::Party{{.name = waiter, .cgroup_id = "1", .pod_name = "shop"}},
                  .holder = event::Party{{.name = "backup", .cgroup_id = "2"}}}};
  row.wait = {.count = 2, .total = total};
  return row;
}

std::string sample(const std::string& metric, const std::string& waiter, const std::string& value) {
  return "\n" + metric + "{waiter=\"" + waiter +
         R"(",waiter_pod="shop",kind="spinlock",relation="neighbour"} )" + value + "\n";
}

class Metrics : public Test {
 protected:
  void count(const std::vector<event::Row>& rows) {
    for (const auto& row : rows) registry_.count(row, 1, now_);
  }
  std::string page() { return registry_.render(present_, now_); }

  std::set<std::uint64_t> alive_{1, 2};
  Registry::Present present_{.lost = {.events = 9}, .ongoing_stalls = 3};
  Registry::Instant now_;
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
    const event::LongWait stall{measured_row("web", 1s), id, ongoing};
    registry_.count(event::Event{.body = stall}, now_);
  };
  report("long", true);
  report("long", true);
  report("short", false);
  report("long", false);
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_stalls_total", "web", "2")));
}

TEST_F(Metrics, OverflowKeepsCausesAndResourcesApart) {
  for (const char* name : {"a", "b", "c"}) {
    event::Row row = measured_row(name, 1s);
    row.awaited = event::Cause{event::CauseKind::kFuse};
    count({row});
    registry_.count(event::Pressure{.waiter = *row.waiter, .lock = 1s, .throttled = 2s}, now_);
  }
  EXPECT_THAT(page(), AllOf(HasSubstr(R"x(waiter_pod="(other)",cause="fuse"} 1)x"),
                            HasSubstr(R"x(waiter_pod="(other)",resource="lock"} 2)x"),
                            HasSubstr(R"x(waiter_pod="(other)",resource="throttled"} 6)x")));
}

TEST_F(Metrics, OneWaiterCannotTakeEverySeries) {
  Registry roomy(100, [](std::uint64_t) { return true; });
  for (int lock = 0; lock < 300; ++lock) {
    event::Row row = measured_row("storm", 1s);
    std::get<event::Lock>(row.awaited).name = std::to_string(lock);
    roomy.count(row, 1, now_);
  }
  roomy.count(measured_row("web", 1s), 1, now_);
  EXPECT_THAT(roomy.render({}, now_),
              HasSubstr(R"({holder="backup",waiter="web",lock="zone.lock"})"));
}

TEST_F(Metrics, AStallIsAsOldAsItsOldestWaitHoweverLongAgoItWasTold) {
  registry_.count(event::Event{.body = event::LongWait{measured_row("web", 1s), "convoy", true}},
                  now_);
  now_ += 1min;
  present_.stall_ages = {{"convoy", 200ms}};
  EXPECT_THAT(page(),
              HasSubstr(R"(_stuck_seconds{waiter="web",what="zone.lock",culprit="backup"} 0.200)"));
}

TEST_F(Metrics, AnIncidentHasGaugesAndCountsOnce) {
  const event::Incident incident{.id = "1",
                                 .ongoing = true,
                                 .duration = 5s,
                                 .share = 0.5,
                                 .awaited = event::Cause{event::CauseKind::kJournal},
                                 .waiter = {{.name = "web", .k8s_namespace = "shop"}},
                                 .suspect = event::Party{{.name = "etl"}}};
  for (int repeat = 0; repeat < 2; ++repeat) registry_.count(event::Event{.body = incident}, now_);
  registry_.count(event::Event{.body = event::Status{.blind_spots = {"spinlocks"}}}, now_);
  present_.incidents = {incident};
  const std::string labels =
      R"({waiter="web",waiter_namespace="shop",what="journal",suspect="etl"})";
  EXPECT_THAT(page(),
              AllOf(HasSubstr("\nlockblame_incident_seconds" + labels + " 5.000\n"),
                    HasSubstr("\nlockblame_incident_share" + labels + " 0.5\n"),
                    HasSubstr(R"(_incidents_total{waiter_namespace="shop",what="journal"} 1)"),
                    HasSubstr(R"(lockblame_blind_spots{name="spinlocks"} 1)")));
}

TEST_F(Metrics, OnlyAnotherWorkloadIsACulpritsOwner) {
  const event::Party web{{.name = "web", .cgroup_path = "/web"}};
  const event::Party scan{{.name = "ops/scan-1/app",
                           .cgroup_path = "/scan",
                           .k8s_namespace = "ops",
                           .owner_name = "scan"}};
  present_.incidents = {{.deadlock = true, .waiter = web, .culprit = web},
                        {.waiter = web, .culprit = scan}};
  EXPECT_THAT(page(), AllOf(HasSubstr(R"(_info{waiter="web",culprit="web",deadlock="true"} 1)"),
                            HasSubstr(R"(culprit="ops/scan-1/app",culprit_owner="ops/scan"} 1)")));
}

TEST_F(Metrics, ContainersThatDoNotLastShareOneSeries) {
  const auto count_container = [&](const std::string& name, std::uint64_t cgroup) {
    event::Row row = measured_row(name, 1s);
    row.waiter->workload.container_id = std::string(64, 'a');
    registry_.count(row, cgroup, now_);
  };
  const std::string id(12, 'a');
  count_container(id, 1);
  count_container("gone-already", 9);
  EXPECT_THAT(page(), AllOf(HasSubstr(R"x(waiter="(short-lived)",lock="zone.lock"} 2)x"),
                            Not(HasSubstr(id)), Not(HasSubstr("gone-already"))));
  now_ += 1min;
  count_container(id, 1);
  alive_.erase(1);
  count_container(id, 1);
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_wait_seconds_total", id, "2")));
}

TEST_F(Metrics, NamesStayText) {
  count({measured_row("a\"} 1\n\xff", 1s), measured_row("a\"} 1\\x0a\\xff", 1s)});
  EXPECT_THAT(page(), HasSubstr(sample("lockblame_waits_total", R"(a\"} 1\\x0a\\xff)", "4")));
}

}  // namespace
}  // namespace lockblame::agent
