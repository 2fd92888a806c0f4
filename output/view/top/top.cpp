#include "output/view/top/top.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "output/analysis/judge/wording.h"
#include "output/analysis/sums/caveats.h"
#include "output/analysis/verdict.h"
#include "output/event/message.h"
#include "output/event/text.h"
#include "output/view/top/bars.h"

namespace lockblame::view {
namespace {

using Mode = Controls::Mode;

// A screen with fewer lines than this leaves out the headline and the spacing, to make room for
// rows.
constexpr std::size_t kRoomy = 16;

constexpr std::chrono::seconds kUsualWindow{10};
constexpr std::chrono::seconds kStatusOverdue{75};

Span quiet_sentence(const Recent& recent) {
  if (recent.silence() > kStatusOverdue) {
    return {
        fmt::format("The agent has sent nothing for {} s, not even its status. It may be stuck.",
                    recent.silence().count()),
        Style::kAlarm};
  }
  if (recent.unbroken() <= kUsualWindow) {
    return {"Quiet so far. Stalls show at once, and other waits when a window ends."};
  }
  return {fmt::format("Quiet: no waits in the kernel in the last {} s.", recent.unbroken().count()),
          Style::kGood};
}

Lines at_most(Lines lines, std::size_t count) {
  lines.resize(std::min(lines.size(), count));
  return lines;
}

// What is going on now and who is behind it, and what to do where the screen has room for that.
Lines headline(const Listing& listing, Size size) {
  constexpr std::size_t kTall = 22;
  constexpr std::size_t kMostOthers = 2;
  Lines lines;
  const auto say = [&](const std::string& text, std::size_t most_lines) {
    const Style style = lines.empty() ? Style::kStrong : Style::kPlain;
    append(lines, at_most(wrap({event::as_text(text), style}, size.width), most_lines));
  };
  const auto tell = [&](const event::Finding& finding) {
    say(finding.harm, 2);
    say(finding.blame, 2);
    if (size.height >= kTall) say(finding.what_to_do, 3);
  };
  const std::vector<event::Incident>& incidents = listing.incidents();
  if (!incidents.empty() && incidents.front().ongoing) {
    tell(incidents.front().finding);
    for (const auto& other : incidents | std::views::drop(1) | std::views::take(kMostOthers)) {
      if (other.ongoing && size.height >= kTall)
        say("Also: " + other.finding.harm + ' ' + analysis::who_in_brief(other), 1);
    }
  } else if (!listing.stuck_now().empty()) {
    tell(analysis::finding_on(listing.stuck_now().front()));
  } else if (!incidents.empty()) {
    say("No incident is going on now.", 1);
    say("Earlier: " + incidents.front().finding.harm, 2);
    say(incidents.front().finding.blame, 2);
  } else if (listing.size() > 0) {
    say(analysis::all_clear(listing.summary()).sentences.front(), 2);
  }
  return lines;
}

}  // namespace

Top::Top(Recent::Instant now, std::vector<std::string> blind_spots)
    : recent_(now), blind_spots_(std::move(blind_spots)) {}

void Top::advance(Recent::Instant now, EventSource link) {
  link_ = std::move(link);
  recent_.advance(now);
  if (!link_.trouble.empty()) recent_.interrupt();
}

void Top::travel_to(Recent minute, std::vector<event::Incident> incidents, EventSource link) {
  saved_incidents_ = std::move(incidents);
  recent_ = std::move(minute);
  link_ = std::move(link);
  controls_.can_travel = true;
}

void Top::press(char32_t key) {
  const Controls before = controls_;
  controls_.press(key, page_);
  if (controls_.cursor != before.cursor) chosen_.clear();
  if (controls_.mode == Mode::kDetail && !at_cursor_) controls_.mode = Mode::kList;
  if (controls_.paused && !paused_) paused_ = recent_;
  if (!controls_.paused) paused_.reset();
}

Lines Top::draw(Size size) {
  const bool is_panel = controls_.mode == Mode::kDetail || controls_.mode == Mode::kHelp;
  const Size inner{std::max<std::size_t>(size.width, 2), std::max<std::size_t>(size.height, 3) - 2};
  page_ = std::max<std::size_t>(inner.height / 2, 1);
  Lines lines{title_bar(shown(), link_, controls_.paused, size.width)};
  append(lines, is_panel ? panel_screen(inner) : list_screen(inner));
  lines.resize(inner.height + 1);
  lines.push_back(key_bar(controls_, size.width));
  lines.resize(size.height);
  for (Line& line : lines) line = clip(std::move(line), size.width);
  return lines;
}

Lines Top::panel_screen(Size size) {
  Lines lines(1);
  append(lines, controls_.mode == Mode::kHelp ? help_lines(size.width)
                                              : detail_lines(*at_cursor_, size.width));
  controls_.scroll = std::min(controls_.scroll, lines.size() - std::min(lines.size(), size.height));
  lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(controls_.scroll));
  return lines;
}

std::vector<std::string> Top::cautions(const Listing& listing) const {
  Runs runs = listing.summary().runs();
  if (runs.lost()) return warnings(runs);
  // The recent events include no status, so use the last one that is known.
  runs.add({.body = shown().status().value_or(event::Status{.blind_spots = blind_spots_})});
  return warnings(runs);
}

Lines Top::idle_lines(const Listing& listing, std::size_t width) const {
  if (!listing.incidents().empty()) return {};
  if (!controls_.filter.empty()) return wrap({"Nothing matches the filter. Esc clears it."}, width);
  if (!link_.trouble.empty()) return {};
  std::string unmatched = filter_trouble_;
  if (unmatched.empty() && shown().status()) {
    Runs runs;
    runs.add({.body = *shown().status()});
    unmatched = unmatched_sentence(runs);
  }
  if (!unmatched.empty()) return wrap({unmatched, Style::kWarning}, width);
  // A stall is reported at once, but its time enters the table only when the agent's reporting
  // window ends. Until then show the latest stall, so that the screen does not claim that all is
  // quiet.
  for (const auto& [time, event, wanted] : std::views::reverse(shown().events())) {
    if (wanted && std::holds_alternative<event::LongWait>(event->body))
      return wrap({event::describe(event->body)}, width);
  }
  Lines lines = wrap(quiet_sentence(shown()), width);
  lines.emplace_back();
  append(lines, wrap({std::string(analysis::kNeverSeen), Style::kFaint}, width));
  return lines;
}

void Top::settle_cursor(const Listing& listing) {
  // The cursor follows its entry as the order changes. But on the first entry it stays where it is,
  // so that it always points at the worst.
  if (controls_.cursor > 0) controls_.cursor = listing.find(chosen_).value_or(controls_.cursor);
  controls_.cursor = std::min(controls_.cursor, std::max<std::size_t>(listing.size(), 1) - 1);
  at_cursor_.reset();
  if (listing.size() > 0) {
    chosen_ = listing.identity(controls_.cursor);
    at_cursor_ = listing.detail(controls_.cursor);
  }
}

Lines Top::list_screen(Size size) {
  const Listing listing(shown(),
                        saved_incidents_ ? *saved_incidents_ : shown().incidents(keeps_incident_),
                        controls_);
  const Summary& summary = listing.summary();
  settle_cursor(listing);
  const bool roomy = size.height >= kRoomy;
  Lines lines = at_most(wrap({link_.trouble, Style::kAlarm}, size.width), 2);
  if (roomy || listing.size() == 0) append(lines, headline(listing, size));
  if (roomy) lines.emplace_back();
  lines.push_back(tab_bar(controls_, size.width));
  if (roomy) lines.emplace_back();

  Lines foot =
      wrap({fmt::to_string(fmt::join(cautions(listing), " ")), Style::kWarning}, size.width);
  foot = at_most(std::move(foot), size.height / 6);
  if (roomy && listing.size() > 0) foot.push_back({{{coverage_sentence(summary), Style::kFaint}}});

  const std::size_t room = size.height - std::min(size.height, lines.size() + foot.size());
  append(lines, listing.size() > 0 ? listing.lines(controls_.cursor, {size.width, room})
                                   : idle_lines(listing, size.width));
  lines.resize(size.height - foot.size());
  append(lines, std::move(foot));
  return lines;
}

}  // namespace lockblame::view
