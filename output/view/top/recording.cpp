#include "output/view/top/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/period.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

double seconds_waited(const event::Event& event) {
  const auto* row = std::get_if<event::Row>(&event.body);
  return row == nullptr ? 0 : std::chrono::duration<double>(row->wait.total).count();
}

}  // namespace

void Recording::check_room() const {
  if (events_.size() + incidents_.size() < kMostEvents) return;
  throw std::invalid_argument(
      fmt::format("top takes at most {}: narrow them with --since and --until",
                  event::format_count(kMostEvents, "event")));
}

void Recording::add(event::Event event) {
  check_room();
  events_.push_back(std::move(event));
}

void Recording::add(event::Incident incident) {
  check_room();
  incidents_.push_back(std::move(incident));
}

std::vector<event::Incident> Recording::incidents() const {
  std::vector<event::Incident> found;
  for (const event::Incident& each : incidents_) {
    if (!analysis::overlaps({moment_ - Recent::kSpan, moment_}, each)) continue;
    found.push_back(each);
    found.back().ongoing |= each.until >= moment_;
  }
  return found;
}

void Recording::go_to_worst() {
  std::ranges::sort(events_, {},
                    [](const auto& each) { return std::pair(each.timestamp, each.seq); });
  for (event::Event& event : events_) {
    event.seq = 0;  // or the gaps that filters leave would be reported as lost events
    // Recent forgets its ongoing stalls whenever the run_id changes, as it would between hosts.
    event.run_id.clear();
    event.uptime.reset();  // the uptimes in different agents' events cannot be compared
  }
  moment_ = events_.back().timestamp;
  double sum = 0;
  double most = 0;
  for (auto oldest = events_.begin(); const event::Event& event : events_) {
    sum += seconds_waited(event);
    while (event.timestamp - oldest->timestamp > Recent::kSpan) sum -= seconds_waited(*oldest++);
    if (sum <= most) continue;
    most = sum;
    moment_ = event.timestamp;
  }
  if (incidents_.empty()) return;
  const event::Time end = std::ranges::max_element(incidents_, {}, analysis::severity_of)->until;
  moment_ = std::clamp(end, events_.front().timestamp, events_.back().timestamp);
}

void Recording::go_to_stall(auto events, auto is_beyond) {
  const auto found = std::ranges::find_if(events, [&](const event::Event& event) {
    const auto* stall = std::get_if<event::LongWait>(&event.body);
    return stall != nullptr && stall->ongoing && is_beyond(event.timestamp, moment_);
  });
  if (found != events.end()) moment_ = found->timestamp;
}

bool Recording::press(char32_t key) {
  using namespace std::chrono_literals;
  const event::Time before = moment_;
  if (key == '[' || key == ']') moment_ += key == ']' ? 10s : -10s;
  if (key == '{' || key == '}') moment_ += key == '}' ? 10min : -10min;
  if (key == 'n') go_to_stall(std::views::all(events_), std::greater());
  if (key == 'N') go_to_stall(std::views::reverse(events_), std::less());
  moment_ = std::clamp(moment_, events_.front().timestamp, events_.back().timestamp);
  return moment_ != before;
}

Recent Recording::minute() const {
  // Feed in the events from well before the minute that is shown. The agent repeats an ongoing
  // stall only rarely and its status only once a minute, so their latest events may be older than
  // that minute.
  const event::Time start =
      std::max(moment_ - 3 * Recent::kSpan, analysis::period_of(events_.front()).from);
  const auto instant = [start](event::Time time) { return Recent::Instant(time - start); };
  Recent recent(instant(start));
  for (auto each = std::ranges::lower_bound(events_, start, {}, &event::Event::timestamp);
       each != events_.end() && each->timestamp <= moment_; ++each) {
    recent.advance(instant(each->timestamp));
    recent.add(*each);
  }
  recent.advance(instant(moment_));
  return recent;
}

}  // namespace lockblame::view
