#include <gmock/gmock.h>

#include <cstdlib>
#include <ctime>

#include "agent/input/event_filter.h"
#include "agent/input/event_lines.h"
#include "agent/report/moment.h"
#include "output/event/json.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::agent {
namespace {

using namespace samples;
using testing::ElementsAre;
using Answer = EventFilter::Decision;

TEST(EventLinesTest, ReadsTheSameWhereverTheBytesAreSplit) {
  const std::string line = event::to_json(now(row("web", "a", "db", 1s)));
  const std::string bytes = "\xef\xbb\xbf" + line + "\r\n\r\nnoise\n" + line;
  for (std::size_t cut = 0; cut <= bytes.size(); cut += cut < 8 ? 1 : 37) {
    EventLines lines("input", [](const event::Event&) {});
    lines.feed(bytes.substr(0, cut));
    lines.feed(bytes.substr(cut));
    const InputAccount account = lines.finish();
    ASSERT_EQ(account.events, 2);
    ASSERT_THAT(account.complaints,
                ElementsAre("input: skipped 1 line without a whole event, line 3"));
  }
}

TEST(Moment, IsATimeOrADurationAgo) {
  setenv("TZ", "CET-1", 1);
  tzset();
  for (const char* text :
       {"90m", "1h30m ago", "-90m", "11:30", "10:30 UTC", "2026-01-09 11:30", "2026-01-09T11:30:00",
        "2026-01-09 10:30:00 UTC", "2026-01-09T10:30:00Z"}) {
    EXPECT_EQ(parse_moment(text, kNoon), kNoon - 90min) << text;
  }
  EXPECT_EQ(parse_moment("2026-01-09", kNoon), kNoon - 13h);
  EXPECT_EQ(parse_moment("23:00", kNoon), kNoon - 14h);
  EXPECT_EQ(parse_moment("today", kNoon), kNoon - 13h);
  EXPECT_EQ(parse_moment("yesterday", kNoon), kNoon - 37h);
  EXPECT_EQ(parse_moment("yesterday 09:00 UTC", kNoon), kNoon - 27h);
  for (const char* text : {"10", "01/02/2026", "2026-02-30", "25:00", "soon"}) {
    EXPECT_THROW(parse_moment(text, kNoon), std::invalid_argument) << text;
  }
}

TEST(Moment, ANightEndsAfterItBeginsAtWhateverTimeItIsAskedFor) {
  for (int hour = 0; hour < 24; ++hour) {
    const analysis::Period night =
        TypedPeriod{std::to_string(hour) + ":00 UTC", std::to_string((hour + 7) % 24) + ":00 UTC"}
            .resolve();
    EXPECT_EQ(night.to - night.from, 7h) << hour;
  }
}

Answer answer(const Filters& filters, const event::Body& body) {
  return EventFilter(filters).answer(body);
}

TEST(EventFilterTest, ACgroupIsItsSubtreeByWholeComponents) {
  for (const char* typed :
       {"/shop", "shop/", "/sys/fs/cgroup/shop", "/sys/fs/cgroup/unified/shop"}) {
    const Filters filters{.cgroups = {{typed}, {"/shop/db"}}};
    EXPECT_EQ(answer(filters, row("shop", "a", "", 1s)), Answer::kKeep) << typed;
    EXPECT_EQ(answer(filters, row("shop/web", "a", "", 1s)), Answer::kKeep) << typed;
    EXPECT_EQ(answer(filters, row("shopping", "a", "shop", 1s)), Answer::kDrop) << typed;
    EXPECT_EQ(answer(filters, row("shop/db/x", "a", "", 1s)), Answer::kDrop) << typed;
  }
}

TEST(EventFilterTest, AFoldedRowCannotAnswerForItsLock) {
  const event::Row folded{{.waiter = party("web")}};
  EXPECT_EQ(answer({.locks = {"a"}}, folded), Answer::kCannotTell);
  EXPECT_EQ(answer({.cgroups = {{"/web"}}}, folded), Answer::kKeep);
  EXPECT_EQ(answer({.cgroups = {{"/db"}}, .locks = {"a"}}, folded), Answer::kDrop);
}

TEST(EventFilterTest, StallsAreFilteredAndStatusIsNot) {
  EXPECT_EQ(answer({.kinds = {{"mutex", ""}}}, stall("1", true, 1s)), Answer::kKeep);
  EXPECT_EQ(answer({.kinds = {{"rwsem", ""}}}, stall("1", true, 1s)), Answer::kDrop);
  EXPECT_EQ(answer({.kinds = {{"rwsem", ""}}}, event::Status{}), Answer::kKeep);
}

}  // namespace
}  // namespace lockblame::agent
