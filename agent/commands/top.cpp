#include "agent/commands/top.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "agent/console/console.h"
#include "agent/console/stop_signals.h"
#include "agent/input/agent_socket.h"
#include "agent/input/chosen_findings.h"
#include "agent/input/saved.h"
#include "agent/input/unmatched_filters.h"
#include "agent/options/tables.h"
#include "agent/report/moment.h"
#include "agent/trace/envelope.h"
#include "agent/trace/session.h"
#include "bpf/tracer/host_check.h"
#include "output/analysis/sums/caveats.h"
#include "output/event/text.h"
#include "output/sink/spec.h"
#include "output/view/top/curses_screen.h"
#include "output/view/top/recording.h"
#include "output/view/top/top.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kCollectEvery = 50ms;
constexpr auto kRedraw = 500ms;

struct TopOptions {
  std::string socket;
  bool standalone = false;
  TypedPeriod period;
  TraceOptions trace{.interval = 1s, .min_wait = 0s, .max_rows = 100, .max_stack = 32};
};

// Returns the blind spots (kinds of waits that cannot be seen on this host) that `top` can detect
// by itself. An agent lists its blind spots only in its status, once a minute, and until then an
// empty screen could be mistaken for a healthy host.
std::vector<std::string> evident_blind_spots() {
  for (const bpf::CheckResult& finding : bpf::check_host()) {
    if (finding.check == "spinlocks" && finding.severity != bpf::CheckResult::Severity::kOk) {
      return {finding.detail};
    }
  }
  return {};
}

// Runs the screen until the user quits. `pump` collects new events and returns the state of the
// link to their source. It may set `next` to an earlier time, to be called again sooner.
void show(view::Top& top, StopSignals& stop,
          const std::function<view::EventSource(Clock::time_point& next)>& pump) {
  view::CursesScreen screen(output_terminal().colour);
  auto redraw = Clock::time_point::min();
  while (!top.done() && !stop.received()) {
    Clock::time_point next = Clock::now() + kCollectEvery;
    top.advance(Clock::now(), pump(next));
    if (Clock::now() >= redraw) {
      screen.show(top.draw(screen.size()));
      redraw = Clock::now() + kRedraw;
    }
    const auto patience = std::chrono::ceil<std::chrono::milliseconds>(next - Clock::now());
    if (const auto key = screen.read_key(std::max(patience, 0ms))) {
      top.press(*key);
      redraw = Clock::time_point::min();
    }
  }
}

// An agent replays its last minute of events when `top` connects, so an event can really be that
// old. An age far outside that range only means that the agent's clock differs from ours, so the
// event is then treated as new.
event::Nanos age_of(const event::Event& event) {
  const auto age = time_now() - event.timestamp;
  return age > 1s && age < 2 * view::Recent::kSpan ? age : event::Nanos{};
}

std::string unmatched_in(const UnmatchedFilters& unmatched) {
  analysis::Runs runs;
  unmatched.note_in(runs);
  return analysis::unmatched_sentence(runs);
}

SavedAccount read_recording(const TopOptions& options, const std::vector<std::string>& files,
                            view::Recording& recording) {
  const analysis::Period period = options.period.resolve();
  const EventFilter filter(options.trace.filters);
  UnmatchedFilters unmatched(options.trace.filters, {});
  if (std::ranges::count(files, "-") > 0)
    throw std::invalid_argument("top reads its keys from standard input: give a file");
  ChosenFindings findings(filter, period, {[&](const std::string&, event::Incident&& incident) {
                            recording.add(std::move(incident));
                          }});
  SavedAccount account = read_saved(files, std::nullopt, [&](const auto& event) {
    unmatched.add(*event);
    findings.add(event);
    if (period.contains(event->timestamp) &&
        filter.answer(event->body) == EventFilter::Decision::kKeep)
      recording.add(*event);
  });
  findings.finish();
  if (const std::string slip = unmatched_in(unmatched); !slip.empty())
    throw std::invalid_argument(slip);
  if (recording.empty()) throw std::invalid_argument("no event is in that period");
  recording.go_to_worst();
  return account;
}

void show_recording(view::Recording recording) {
  StopSignals stop;
  view::Top top({}, {});
  view::CursesScreen screen(output_terminal().colour);
  for (bool has_moved = true; !top.done() && !stop.received();) {
    if (has_moved)
      top.travel_to(recording.minute(), recording.incidents(),
                    {"saved, up to " + analysis::format_moment(recording.moment())});
    screen.show(top.draw(screen.size()));
    const auto key = screen.read_key(kRedraw);
    has_moved = key && top.is_listing() && recording.press(*key);
    if (key) top.press(*key);
  }
}

// Runs the screen on a running agent's events. Returns false, without showing anything, if no
// --socket was given and no agent is at the default one.
bool show_agent(const TopOptions& options, view::Top& top, StopSignals& stop) {
  const std::string path =
      options.socket.empty() ? std::string(sink::kDefaultSocket) : options.socket;
  std::optional<EventFilter> filter;
  UnmatchedFilters unmatched(options.trace.filters, {});
  bool has_news = true;
  AgentSocket socket(path, [&](event::Event event) {
    const bool wanted = filter->answer(event.body) == EventFilter::Decision::kKeep;
    const event::Nanos age = age_of(event);
    unmatched.add(event);
    has_news = true;
    top.add(std::move(event), wanted, age);
  });
  if (const std::error_code error = socket.connect()) {
    const bool denied = error == std::errc::permission_denied;
    if (options.socket.empty() && !denied) return false;
    throw std::invalid_argument(
        fmt::format("cannot connect to {}: {}{}", path, error.message(),
                    denied ? "; use sudo, or join the socket's group" : ""));
  }
  filter = EventFilter(options.trace.filters);
  top.filter_incidents(
      [&](const auto& incident, auto* victim) { return filter->keeps(incident, victim); });
  show(top, stop, [&](Clock::time_point& /*next*/) {
    socket.pump();
    if (std::exchange(has_news, false)) top.set_filter_trouble(unmatched_in(unmatched));
    return view::EventSource{
        "agent at " + event::as_text(path),
        socket.connected() ? "" : "The agent has gone. Waiting for it to come back."};
  });
  return true;
}

int run_top(const TopOptions& options, const std::vector<std::string>& files) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    throw std::invalid_argument("top needs a terminal; elsewhere use report --duration 10s");
  }
  if (options.standalone && !options.socket.empty()) {
    throw std::invalid_argument("give --socket or --standalone, not both");
  }
  if (!files.empty()) {
    if (options.standalone || !options.socket.empty())
      throw std::invalid_argument("give saved events or a live source, not both");
    view::Recording recording;
    const SavedAccount account = read_recording(options, files, recording);
    show_recording(std::move(recording));
    account.fail_if_incomplete();
    return 0;
  }
  if (!options.period.since.empty() || !options.period.until.empty())
    throw std::invalid_argument("--since and --until need files of saved events");
  StopSignals stop;
  view::Top top(Clock::now(), evident_blind_spots());
  if (!options.standalone && show_agent(options, top, stop)) return 0;
  Session session(options.trace, {.on_event = [&](const auto& event) { top.add(event); }});
  show(top, stop, [&](Clock::time_point& next) {
    next = std::min(next, session.poll());
    return view::EventSource{"tracing by itself"};
  });
  return 0;
}

}  // namespace

Command top_command() {
  const auto options = std::make_shared<TopOptions>();
  const OptionTable source{
      {"socket", "PATH",
       "The agent's socket. With no agent at the default one, top traces by itself",
       [&socket = options->socket](const std::string& text) { socket = text; },
       Option::Form::kSingle, std::string(sink::kDefaultSocket)},
      switch_option("standalone", "Trace by itself even if an agent runs", options->standalone)};
  return {.name = "top",
          .summary = "Show live who is stuck in the kernel, and who is behind it",
          .operands = "[FILE...]",
          .options =
              join({source, period_options(options->period), filter_options(options->trace.filters),
                    trace_options(options->trace), host_options(options->trace)}),
          .run = [options](const Operands& operands) { return run_top(*options, operands.plain); },
          .examples = {
              {"sudo lockblame top", "Who is stuck right now?"},
              {"sudo lockblame top --namespace shop", "The same for one Kubernetes namespace"},
              {"lockblame top events.jsonl --since yesterday", "Step through what was recorded"}}};
}

}  // namespace lockblame::agent
