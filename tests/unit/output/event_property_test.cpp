#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "output/event/json.h"
#include "output/event/packed.h"
#include "output/event/parse.h"
#include "output/event/text.h"
#include "output/view/terminal/grid.h"

namespace lockblame::event {
namespace {

// Seeded, so that a failure can be repeated.
template <class Property>
void expect_always(Property property, int cases = 100) {
  const auto result = rc::detail::checkTestable(
      property, rc::detail::TestMetadata{}, rc::detail::TestParams{.seed = 1, .maxSuccess = cases});
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << rc::toString(result);
}

std::string bytes() {
  return *rc::gen::arbitrary<std::string>();
}

bool coin() {
  return *rc::gen::arbitrary<bool>();
}

std::uint64_t number() {
  return *rc::gen::arbitrary<std::uint64_t>();
}

std::int64_t below(std::int64_t limit) {
  // RapidCheck starts with small cases, in which inRange() gives only numbers near 0. Size 100
  // makes it use the whole range in every case, so that an enum's last values are tested too.
  return *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, limit));
}

// Makes events whose strings all come from `text`.
struct Maker {
  std::function<std::string()> text;

  static Nanos time() { return Nanos(number() / 2); }
  static Time moment() { return Time(Time::duration(below(9'000'000'000'000))); }
  static std::uint32_t id() { return static_cast<std::uint32_t>(number()); }

  [[nodiscard]] std::vector<std::string> list() const {
    std::vector<std::string> items(below(4));
    std::ranges::generate(items, text);
    return items;
  }

  [[nodiscard]] Lock lock() const {
    return {text(), text(), "mutex", text(), text(), text(), text()};
  }

  template <class Enum>
  static Enum any() {
    return static_cast<Enum>(below(kWords<Enum>.size()));
  }

  [[nodiscard]] Cause cause() const {
    return {std::max(any<CauseKind>(), CauseKind::kFuse),
            text(),
            text(),
            text(),
            text(),
            text(),
            coin()};
  }

  [[nodiscard]] Awaited awaited() const { return coin() ? Awaited(lock()) : cause(); }

  [[nodiscard]] Party party() const {
    Party made{{text(), any<Role>(), "1", text(), text(), text(), text(), text(), text(), text(),
                text(), text(), text(), text(), text()},
               {},
               any<Context>(),
               any<Evidence>(),
               any<State>(),
               any<Basis>(),
               text(),
               text(),
               list()};
    if (coin()) made.cause = cause();
    if (coin()) made.workload.labels = {{"app", text()}, {"tier", text()}};
    if (coin()) made.process = {id() | 1, text(), id(), text()};
    if (coin()) made.lock = lock();
    return made;
  }

  [[nodiscard]] std::optional<Party> maybe_party() const {
    return coin() ? std::optional(party()) : std::nullopt;
  }

  [[nodiscard]] Body body() const {
    Wait wait{.total = time(), .over = {number(), number(), number(), number(), number()}};
    if (coin()) wait = {number() | 1, time(), time(), time(), wait.over};
    const Waiting waiting{awaited(), any<Relation>(), any<Reason>(),
                          party(),   maybe_party(),   maybe_party()};
    const std::vector<Party> via(below(3), party());
    switch (below(5)) {
      case 0: {
        Row row{waiting, time(), coin(), wait};
        if (coin()) row.cpu = {time(), 0.25, 1.5, id(), id(), id(), 2};
        return row;
      }
      case 1:
        return LongWait{waiting, text(), coin(), time(), id(),
                        coin(),  coin(), {},     via,    maybe_party()};
      case 2:
        return Pressure{time(), party(), time(), time(), time(),       {},
                        time(), time(),  time(), coin(), maybe_party()};
      case 3:
        return Incident{text(),
                        coin(),
                        moment(),
                        moment() + std::chrono::seconds(1),
                        time(),
                        static_cast<double>(below(9)) / 8,
                        time(),
                        coin(),
                        coin(),
                        awaited(),
                        any<Relation>(),
                        party(),
                        maybe_party(),
                        maybe_party(),
                        via,
                        text(),
                        {"harm", text(), text(), text()}};
      default:
        return Status{
            Phase::kRunning, text(),   list(),
            list(),          list(),   list(),
            time(),          number(), number(),
            number(),        number(), {number(), number(), number(), number(), number()}};
    }
  }

  [[nodiscard]] Event event() const {
    return {moment(), coin(), text(), number(), text(), text(), text(), coin(), body(), time()};
  }
};

TEST(EventProperty, EventsSurviveJsonBothWays) {
  expect_always([] {
    const Event event = Maker{[] { return shorten(as_text(bytes()), 16); }}.event();
    const std::string line = to_json(event);
    const Event back = std::get<Event>(from_json(line));
    RC_ASSERT(to_json(back) == line);
    RC_ASSERT(static_cast<bool>(back == event));
  });
}

TEST(EventProperty, BodiesSurvivePacking) {
  expect_always([] {
    const Body body = Maker{bytes}.body();
    Packed packed;
    pack(body, packed);
    Body back;
    unpack(packed.details, packed.figures, back);
    RC_ASSERT(static_cast<bool>(back == body));
    unpack_figures(packed.figures, back);
    RC_ASSERT(static_cast<bool>(back == body));
  });
}

// `report` reuses one row for all rows with the same details, while the judge still points to it.
TEST(EventProperty, ARowsFiguresHoldNothingOfItsWaiting) {
  expect_always([] {
    const Body body = Maker{bytes}.body();
    const auto* row = std::get_if<Row>(&body);
    if (row == nullptr) return;
    Packed whole;
    Packed figures_only;
    pack(body, whole);
    pack(Row{{row->awaited}, row->interval, row->folded, row->wait, row->hold}, figures_only);
    RC_ASSERT(whole.figures == figures_only.figures);
  });
}

TEST(EventProperty, AnyBytesGiveValidJsonThatFits) {
  expect_always(
      [] {
        const auto text = [] { return bytes() + std::string(below(2) * below(900), '"'); };
        const std::string line = to_json(Maker{text}.event());
        RC_ASSERT(line.size() < kMaxEventBytes);
        RC_ASSERT(line.find('\n') == std::string::npos);
        RC_ASSERT(nlohmann::json::accept(line));
      },
      25);
}

TEST(EventProperty, TextIsEscapedOnce) {
  expect_always([] {
    const std::string text = as_text(bytes());
    RC_ASSERT(as_text(text) == text);
  });
}

TEST(ViewProperty, GridsAndProseFitAnyWidth) {
  expect_always([] {
    const std::size_t width = 2 + below(100);
    const view::Span name{"漢字" + as_text(bytes())};
    view::Lines lines = view::lay_out(
        {{{"NAME"}, {"LOCK"}, {"TOTAL", true}, {"MAX", true, 1}}, {{name, name, {"1 s"}, {"2 s"}}}},
        width);
    view::append(lines, view::wrap(name, width));
    for (const view::Line& line : lines) RC_ASSERT(view::width_of(line) <= width);
  });
}

}  // namespace
}  // namespace lockblame::event
