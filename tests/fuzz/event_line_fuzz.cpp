// Whatever reads as an event must write back as one, and every view must show it as text.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "agent/source/distinct_events.h"
#include "agent/source/event_lines.h"
#include "output/event/json.h"
#include "output/event/parse.h"
#include "output/view/page/page.h"
#include "output/view/report/table.h"
#include "output/view/top/top.h"

namespace {

using namespace lockblame;

void require(bool holds) {
  if (!holds) std::abort();
}

void check_round_trip(const event::Event& event) {
  const std::string line = event::to_json(event);
  require(line.size() < event::kMaxEventBytes);
  require(std::holds_alternative<event::Event>(event::from_json(line)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  view::Summary summary({view::Key::kThread, view::Key::kInstance, view::Key::kHost});
  view::Page page;
  view::Top top({}, {});
  agent::DistinctEvents distinct([&](const event::Event& event) {
    check_round_trip(event);
    summary.runs().add(event);
    summary.add(event);
    page.watch(event);
    page.add(event);
    top.add(event);
  });
  agent::EventLines lines("input", [&](event::Event&& event) { distinct.offer(std::move(event)); });
  try {
    lines.feed({reinterpret_cast<const char*>(data), size});
    lines.finish();
    distinct.finish();
    page.html(summary, {});
  } catch (const std::invalid_argument&) {
    return 0;
  }
  std::string shown = view::table(summary, {.waiter_stacks = true, .terminal = {.width = 70}});
  shown += view::print(top.draw({}), {});
  top.press(view::kEnter);
  shown += view::print(top.draw({}), {});
  require(shown.find('\x1b') == std::string::npos);
  return 0;
}
