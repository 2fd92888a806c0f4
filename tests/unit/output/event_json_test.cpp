#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "output/event/json.h"
#include "output/event/parse.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::event {
namespace {

using namespace samples;
using nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

json written(Body body) {
  const std::string line = to_json(now(std::move(body)));
  EXPECT_LT(line.size(), kMaxEventBytes);
  return json::parse(line);
}

const Event& plain_event() {
  static const Event kEvent = now(row("web", "rtnl_mutex", "", 5ms));
  return kEvent;
}

TEST(EventJson, WritesOnlyWhatIsKnown) {
  EXPECT_EQ(json::parse(to_json(plain_event())), json::parse(R"({
    "@timestamp": "2026-01-09T12:00:00.000Z", "schema": 1, "type": "contention", "level": "info",
    "run_id": "run", "seq": 0, "host": {"name": "node"}, "interval_ns": 10000000000,
    "relation": "unknown", "lock": {"name": "rtnl_mutex", "kind": "mutex"},
    "wait": {"count": 1, "total_ns": 5000000, "min_ns": 5000000, "max_ns": 5000000,
             "over_10us": 0, "over_100us": 0, "over_1ms": 0, "over_10ms": 0, "over_100ms": 0},
    "waiter": {"name": "web", "cgroup": {"id": "7", "path": "/web"}}})"));
}

TEST(EventJson, AnUncountedWaitHasNoMinimumOrMaximum) {
  const json wait = written(Row{{}, 10s, false, {.total = 1s}})["wait"];
  EXPECT_FALSE(wait.contains("min_ns") || wait.contains("max_ns"));
}

TEST(EventJson, StatusKeepsItsEmptyListsAndNestsUnmatched) {
  const json status = written(Status{.unmatched = {"--pod web"}})["lockblame"];
  EXPECT_EQ(status["missing"], json::array());
  EXPECT_EQ(status["workloads"]["unmatched"], json::array({"--pod web"}));
}

TEST(EventJson, LabelKeysLoseTheirDots) {
  EXPECT_EQ(to_json(Workload{.labels = {{"", "x"}, {"a.b", "1.2"}}}),
            R"({"labels":{"a_b":"1.2"}})");
}

TEST(EventJson, OuterFramesGoFirst) {
  Row deep = row(std::string(1500, 'n'), "rtnl_mutex", "", 1s);
  for (int i = 0; i < 200; ++i)
    deep.waiter->stack.push_back(std::to_string(i) + std::string(60, 'f'));
  const json event = written(deep);
  EXPECT_EQ(event["truncated"], true);
  EXPECT_EQ(event["waiter"]["name"], deep.waiter->workload.name);
  EXPECT_EQ(event["waiter"]["stack"][0], deep.waiter->stack[0]);
  EXPECT_GT(event.dump().size(), kMaxEventBytes - 70);
}

TEST(EventJson, AHugeNameIsCutAndCostsNoFrames) {
  Row huge = row(std::string(20'000, 'n'), "rtnl_mutex", "", 1s);
  huge.waiter->stack = {"inner", "outer"};
  const json waiter = written(huge)["waiter"];
  EXPECT_EQ(waiter["name"], std::string(1021, 'n') + "...");
  EXPECT_EQ(waiter["stack"].size(), 2);
}

TEST(EventJson, TheWorstStallAndIncidentFit) {
  const std::string q(9000, '"');
  const Lock lock{q, q, q, q, q, q, q, q};
  const Cause cause{CauseKind::kMemoryLimit, q, q, q};
  const Party all{{q, Role::kContainer, q, q, q, q, q, q, q, q, q, q, q, q, q, {{q, q}}, {q}, q, q},
                  Process{UINT32_MAX, q, UINT32_MAX, q, q},
                  Context::kSoftirq,
                  Evidence::kHandover,
                  State::kThrottled,
                  Basis::kWrites,
                  q,
                  q,
                  {q},
                  lock,
                  cause};
  const LongWait stall{{lock, Relation::kNeighbour, Reason::kOwnerless, all, all},
                       q,
                       true,
                       Nanos::max(),
                       UINT32_MAX,
                       true,
                       true,
                       cause,
                       std::vector(8, all),
                       all};
  const Incident incident{.id = q,
                          .awaited = lock,
                          .waiter = all,
                          .culprit = all,
                          .via = std::vector(9, all),
                          .advice = q,
                          .finding = {q, q, q, q}};
  for (const Body& body : std::vector<Body>{stall, incident})
    EXPECT_LT(to_json(Event{kNoon, true, q, UINT64_MAX, q, q, q, false, body}).size(),
              kMaxEventBytes);
}

TEST(EventText, EscapesWhatIsNotPlainText) {
  EXPECT_EQ(as_text("café 漢字 🔒 a\\b"), "café 漢字 🔒 a\\b");
  EXPECT_EQ(as_text("\x1b[2J\n\x7f"), R"(\x1b[2J\x0a\x7f)");
  EXPECT_EQ(as_text("\xff"
                    "a\xe6\xbc"),
            R"(\xffa\xe6\xbc)");
  // An overlong encoding and a surrogate, neither of which is valid UTF-8.
  EXPECT_EQ(as_text("\xc0\xaf\xed\xa0\x80"), R"(\xc0\xaf\xed\xa0\x80)");
  EXPECT_EQ(as_text("\u009b\u2028\ufffd"), R"(\xc2\x9b\xe2\x80\xa8\xef\xbf\xbd)");
  EXPECT_EQ(shorten("漢字漢字", 8), "漢...");
}

TEST(EventUnits, DurationsHaveThreeDigits) {
  EXPECT_EQ(format_duration(999ns), "999 ns");
  EXPECT_EQ(format_duration(806'420us), "806 ms");
  EXPECT_EQ(format_duration(999'600us), "1.00 s");
  EXPECT_EQ(format_duration(9'996us), "10.0 ms");
  EXPECT_EQ(format_duration(20min), "20.0 min");
  EXPECT_EQ(format_duration(5000h), "5000 h");
}

TEST(EventUnits, TimesTakeAnyOffsetAndPrecision) {
  EXPECT_EQ(parse_time("2026-01-09T12:00:00Z"), kNoon);
  EXPECT_EQ(parse_time("2026-01-09 12:00:00Z"), kNoon);
  EXPECT_EQ(parse_time("2026-01-09T13:30:00.250999+01:30"), kNoon + 250ms);
  EXPECT_EQ(parse_time("2026-01-09T12:00:00"), std::nullopt);
  EXPECT_EQ(parse_time("2026-01-09T12:00:00Z and more"), std::nullopt);
}

json changed(const char* patch) {
  json event = json::parse(to_json(plain_event()));
  event.merge_patch(json::parse(patch));
  return event;
}

TEST(EventParse, IgnoresUnknownFields) {
  EXPECT_TRUE(std::get<Event>(from_json(changed(R"({"new": [1], "wait": {"p99": 3}})").dump())) ==
              plain_event());
}

TEST(EventParse, TakesTheWordsOfALaterRelease) {
  const auto read = from_json(
      changed(R"({"type": "blocking", "cause": {"kind": "new"}, "relation": "cousin"})").dump());
  const Row& later = std::get<Row>(std::get<Event>(read).body);
  EXPECT_EQ(later.cause()->kind, CauseKind::kOther);
  EXPECT_EQ(later.relation, Relation::kUnknown);
}

TEST(EventParse, SkipsWhatIsNotAWholeEvent) {
  for (const char* patch :
       {R"({"wait": {"total_ns": null}})", R"({"wait": {"total_ns": -1}})",
        R"({"wait": {"count": 1.5}})", R"({"waiter": {"name": 7}})", R"({"lock": "x"})",
        R"({"type": "other"})", R"({"schema": "1"})", R"({"@timestamp": "9999-01-01T00:00:00Z"})",
        R"({"schema": 3, "type": "login", "run_id": null})"}) {
    EXPECT_TRUE(std::holds_alternative<Skip>(from_json(changed(patch).dump()))) << patch;
  }
  EXPECT_EQ(std::get<Skip>(from_json(to_json(plain_event()).substr(0, 200))), Skip{});
}

TEST(EventParse, RefusesANewerSchema) {
  EXPECT_THAT([] { from_json(changed(R"({"schema": 2})").dump()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("schema 2")));
}

}  // namespace
}  // namespace lockblame::event
