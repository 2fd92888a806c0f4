// Any input that parses as an event must be written back as JSON that parses again. The report, the
// page and `top` must all cope with that event, and none of its bytes may reach the terminal as an
// escape character.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "agent/input/chosen_findings.h"
#include "agent/input/event_lines.h"
#include "agent/input/ordered_events.h"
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
  using analysis::Key;
  analysis::Summary summary({Key::kThread, Key::kInstance, Key::kHost});
  analysis::IncidentList incidents;
  view::Page page;
  view::Top top({}, {});
  const agent::EventFilter filter({});
  agent::ChosenFindings findings(filter, {},
                                 {[&](const std::string& host, event::Incident&& each) {
                                    incidents.add(host, std::move(each));
                                  },
                                  [&](const analysis::WholeWait& each) { page.add(each); }});
  agent::OrderedEvents ordered;
  agent::EventLines lines("input", [&](event::Event&& event) {
    check_round_trip(event);
    ordered.offer(event);
  });
  try {
    lines.feed({reinterpret_cast<const char*>(data), size});
    lines.finish();
    ordered.hand_on([&](const auto& event) {
      summary.runs().add(*event);
      summary.add(*event);
      findings.add(event);
      page.watch(*event);
      page.add(*event);
      top.add(*event);
    });
    findings.finish();
    page.html(summary, incidents, {});
  } catch (const std::invalid_argument&) {
    return 0;
  } catch (const agent::CompressedAfterText&) {
    return 0;
  }
  std::string shown = view::table(summary, verdict_on(summary, incidents),
                                  {.waiter_stacks = true, .terminal = {.width = 70}});
  shown += view::print(top.draw({}), {});
  top.press(view::kEnter);
  shown += view::print(top.draw({}), {});
  require(shown.find('\x1b') == std::string::npos);
  return 0;
}
