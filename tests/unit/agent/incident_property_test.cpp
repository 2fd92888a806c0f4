// Makes up random runs of an agent, and checks that their incidents stay the same when the events
// are shuffled, repeated, mixed with another host's, and so on.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>
#include <ranges>

#include "agent/input/chosen_findings.h"
#include "agent/input/ordered_events.h"
#include "output/event/json.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::agent {
namespace {

using namespace samples;
using Events = std::vector<event::Event>;
using Told = std::multiset<std::string>;

constexpr auto kRunLength = 180s;

int below(int limit) {
  return *rc::gen::resize(100, rc::gen::inRange(0, limit));
}

std::string any_name() {
  return std::array{"web", "db", "backup", "cron"}.at(below(4));
}

// Makes the waiting one of web's for a disk that backup keeps busy. Its causes share an incident.
void put_on_the_busy_disk(event::Waiting& waiting) {
  using enum event::CauseKind;
  waiting = {.awaited = event::Cause{std::array{kPage, kJournal, kWriteback}.at(below(3))},
             .waiter = party("web"),
             .suspect = party("backup")};
  waiting.suspect->basis = event::Basis::kWrites;
}

void add_short_waits(Events& events, bool is_on_a_disk) {
  event::Row waits =
      short_waits(any_name(), below(2) == 0 ? "a" : "b", any_name(), 100ms * (1 + below(90)));
  if (is_on_a_disk) put_on_the_busy_disk(waits);
  for (int window = below(15), left = 1 + below(4); left > 0; --left) {
    const event::Time end = kNoon + 10s * ++window;
    events.push_back(at(end, waits));
    event::Pressure pressure{10s, *waits.waiter};
    (is_on_a_disk ? pressure.blocking : pressure.lock) = waits.wait.total;
    if (below(2) == 0) events.push_back(at(end, pressure));
  }
}

void add_stall(Events& events, bool is_on_a_disk) {
  const event::Time start = kNoon + 1ms * below(140'000);
  const auto length = 200ms + 1ms * below(30'000);
  event::LongWait wait = stall(std::to_string(events.size()), true, {});
  wait.waiter = party(any_name());
  if (below(3) == 0) wait.root_cause = party("s3fs");
  if (is_on_a_disk) {
    put_on_the_busy_disk(wait);
    wait.root_cause.reset();
  }
  for (auto age = 100ms; age < length; age = 2 * age + 900ms) {
    wait.duration = age;
    events.push_back(at(start + age, wait));
  }
  wait.ongoing = false;
  wait.duration = length;
  events.push_back(at(start + length, wait));
}

// Turns events into what one run of an agent would send: sorted by time, numbered, and with a
// status event each minute. `quiet` adds that much time without any waiting at each end of the run.
Events as_a_run(Events events, bool has_uptime, std::chrono::minutes quiet = {}) {
  for (event::Time time = kNoon - quiet; time <= kNoon + kRunLength + quiet; time += 1min)
    events.push_back(at(time, event::Status{.phase = event::Phase::kRunning}));
  std::ranges::stable_sort(events, {}, &event::Event::timestamp);
  for (std::uint64_t seq = 0; event::Event & each : events) {
    each.seq = ++seq;
    if (has_uptime) each.uptime = each.timestamp - kNoon + 24h;
  }
  return events;
}

Events any_waiting() {
  Events events;
  const bool has_a_busy_disk = below(3) == 0;
  for (int left = 1 + below(6); left > 0; --left)
    (below(2) == 0 ? add_short_waits : add_stall)(events, has_a_busy_disk && below(4) > 0);
  return events;
}

// The incident as JSON, without `began` and `until`. Those two are wall-clock times, so they are
// the only fields that may change when the host's clock is set forwards or back.
std::string without_clock_times(event::Incident incident) {
  incident.began = incident.until = {};
  return event::to_json({.body = std::move(incident)});
}

Told reported(const Events& events) {
  Told told;
  const EventFilter filter({});
  ChosenFindings findings(filter, {},
                          {[&told](const std::string& host, event::Incident&& incident) {
                            if (host == "node")
                              told.insert(without_clock_times(std::move(incident)));
                          }});
  OrderedEvents ordered;
  for (const event::Event& each : events) ordered.offer(each);
  ordered.hand_on([&findings](const auto& each) { findings.add(each); });
  findings.finish();
  return told;
}

// Checks that `change` makes no difference to the incidents. `change` is given random waiting
// events, and whether events are to carry `uptime_ns`. It returns its altered version of the run.
void expect_unchanged_by(const std::function<Events(const Events&, bool)>& change) {
  std::size_t incidents = 0;
  EXPECT_TRUE(rc::check([&] {
    const Events waiting = any_waiting();
    const bool has_uptime = below(2) == 0;
    const Told expected = reported(as_a_run(waiting, has_uptime));
    incidents += expected.size();
    RC_ASSERT(reported(change(waiting, has_uptime)) == expected);
  }));
  EXPECT_GT(incidents, 100);
}

Events shuffled(Events events) {
  std::ranges::shuffle(events, std::mt19937(below(1'000'000)));
  return events;
}

TEST(IncidentProperty, AnotherHostsEventsChangeNone) {
  expect_unchanged_by([](const Events& waiting, bool has_uptime) {
    Events events = as_a_run(any_waiting(), has_uptime);
    for (event::Event& each : events) each.host_name = "another";
    std::ranges::copy(as_a_run(waiting, has_uptime), std::back_inserter(events));
    std::ranges::stable_sort(events, {}, &event::Event::timestamp);
    return events;
  });
}

TEST(IncidentProperty, QuietHoursChangeNone) {
  expect_unchanged_by([](const Events& waiting, bool has_uptime) {
    return as_a_run(waiting, has_uptime, 1min * (1 + below(120)));
  });
}

TEST(IncidentProperty, TheOrderOfLinesChangesNone) {
  expect_unchanged_by([](const Events& waiting, bool has_uptime) {
    return shuffled(as_a_run(waiting, has_uptime));
  });
}

TEST(IncidentProperty, RepeatsChangeNone) {
  expect_unchanged_by([](const Events& waiting, bool has_uptime) {
    Events events = as_a_run(waiting, has_uptime);
    const std::uint64_t of_another_sink = below(2) == 0 ? 0 : 5000;
    for (event::Event copy : Events(events)) {
      copy.seq += of_another_sink;
      if (below(2) == 0) events.push_back(copy);
    }
    return shuffled(events);
  });
}

TEST(IncidentProperty, AStepOfTheClockChangesNone) {
  expect_unchanged_by([](const Events& waiting, bool has_uptime) {
    Events events = as_a_run(waiting, has_uptime);
    const auto step = 1s * (120 + below(7200)) * (below(2) == 0 ? 1 : -1);
    const auto first = 1 + below(static_cast<int>(events.size()) - 1);
    for (event::Event& each : events | std::views::drop(first)) each.timestamp += step;
    return shuffled(events);
  });
}

// The agent calls Judge::advance() ten times a second, while `lockblame report` gives the judge
// only the saved events. Both must find the same incidents.
TEST(IncidentProperty, TheLiveJudgeAgreesWithReportOnTheEvidenceAndOnItsOwnEvents) {
  EXPECT_TRUE(rc::check([] {
    const Events evidence = as_a_run(any_waiting(), true);
    Events sent;
    std::map<std::string, std::string> last_told;
    event::Nanos time = *evidence.front().uptime;
    analysis::Judge judge({[&](event::Incident&& incident) {
      last_told[incident.id] = without_clock_times(incident);
      sent.push_back(
          at(std::chrono::floor<std::chrono::milliseconds>(kNoon + time - 24h), incident));
      sent.back().uptime = time;
    }});
    for (const event::Event& each : evidence) {
      for (; time + 100ms < *each.uptime; time += 100ms) judge.advance(time + 100ms);
      time = *each.uptime;
      judge.add(std::make_shared<event::Event>(each));
    }
    judge.finish();
    const auto texts = std::views::values(last_told);
    const Told live(texts.begin(), texts.end());
    RC_ASSERT(reported(evidence) == live);
    RC_ASSERT(reported(sent) == live);
    sent.insert(sent.end(), evidence.begin(), evidence.end());
    RC_ASSERT(reported(sent) == live);
  }));
}

}  // namespace
}  // namespace lockblame::agent
