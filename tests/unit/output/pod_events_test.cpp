#include "output/kubernetes/pod_events.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sample_events.h"

namespace lockblame::kubernetes {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

event::Party pod_in(const std::string& space, const std::string& name) {
  return {{.name = space + '/' + name + "/app",
           .k8s_namespace = space,
           .pod_name = name,
           .pod_uid = "uid",
           .k8s_container = "app"}};
}

event::Incident behind(const std::optional<event::Party>& culprit) {
  return {.id = "00ff",
          .ongoing = true,
          .duration = 40s,
          .share = 1,
          .awaited = event::Lock{.name = "mm_struct.mmap_lock", .instance = "payroll-worker"},
          .relation = event::Relation::kNeighbour,
          .waiter = pod_in("shop", "web"),
          .culprit = culprit,
          .finding = {"web is stuck on payroll-worker.", "payroll holds it."}};
}

nlohmann::json json_of(PodEvents& events, const event::Event& event) {
  return nlohmann::json::parse(events.next(event).value_or(PodEvent{}).json);
}

std::string message_of(const event::Incident& incident, bool names_other_namespaces = false) {
  PodEvents events(names_other_namespaces);
  return json_of(events, samples::now(incident))["message"];
}

TEST(PodEvents, NameNothingOfAnotherNamespaceUnlessThatIsAllowed) {
  event::Incident suspected = behind({});
  suspected.suspect = pod_in("finance", "payroll");
  event::Incident through = behind(pod_in("shop", "db"));
  through.via = {pod_in("finance", "payroll")};
  for (const auto& incident : {behind(pod_in("finance", "payroll")), behind({}), suspected, through,
                               behind(samples::party("payroll.service"))}) {
    EXPECT_THAT(message_of(incident), AllOf(Not(HasSubstr("payroll")), Not(HasSubstr("finance")),
                                            HasSubstr("shop/web/app has been stuck 100%")));
    EXPECT_THAT(message_of(incident, true), HasSubstr("payroll holds it."));
  }
  EXPECT_THAT(message_of(through), HasSubstr("The culprit is shop/db/app."));
  EXPECT_THAT(message_of(behind(pod_in("shop", "payroll"))), HasSubstr("payroll holds it."));
}

TEST(PodEvents, AnIncidentsRepeatsAreOneSeries) {
  PodEvents events(false);
  const auto first = json_of(events, samples::now(behind({})));
  const auto second = json_of(events, samples::at(samples::kNoon + 1min, behind({})));
  EXPECT_EQ(first["metadata"]["name"], "web.00ff");
  EXPECT_FALSE(first.contains("series"));
  EXPECT_EQ(second["metadata"], first["metadata"]);
  EXPECT_EQ(second["eventTime"], "2026-01-09T12:00:00.000000Z");
  EXPECT_EQ(second["series"]["count"], 2);
  EXPECT_EQ(second["series"]["lastObservedTime"], "2026-01-09T12:01:00.000000Z");
}

TEST(PodEvents, KeepWithinTheLimitsOfTheApi) {
  event::Incident incident = behind({});
  incident.waiter.workload.pod_name = std::string(247, 'w') + "-.web";
  incident.finding.what_to_do = std::string(2000, 'x');
  PodEvents events(true);
  const auto written = json_of(events, samples::now(incident));
  EXPECT_EQ(written["metadata"]["name"], std::string(247, 'w') + ".00ff");
  EXPECT_EQ(written["message"].get<std::string>().size(), 1024);
}

TEST(PodEvents, AreOnlyForIncidentsOfPods) {
  PodEvents events(true);
  EXPECT_FALSE(events.next(samples::now(samples::stall("1", true, 1s))));
  for (const auto& waiter : {samples::party("web"), pod_in("shop/../kube-system", "web")}) {
    event::Incident incident = behind({});
    incident.waiter = waiter;
    EXPECT_FALSE(events.next(samples::now(incident)));
  }
}

}  // namespace
}  // namespace lockblame::kubernetes
