#include "agent/input/ordered_events.h"

#include <boost/container_hash/hash.hpp>

#include "output/analysis/sums/period.h"

namespace lockblame::agent {
namespace {

using Millis = ClockSteps::Millis;

constexpr std::size_t kMostHashes = 28'000;
constexpr std::size_t kMostUnpacked = 200;

// The column `content` is a hash of the event's body, which is used to find duplicates.
constexpr const char* kTables = R"(
  CREATE TABLE events (run, steady, flags, content, time, seq, window, details, figures);
  CREATE TABLE details (id INTEGER PRIMARY KEY, bytes);
  CREATE TABLE steps (run, seq, total, PRIMARY KEY (run, seq)) WITHOUT ROWID)";

constexpr const char* kUndoSteps = R"(
  UPDATE events SET steady = steady - coalesce((
    SELECT total FROM steps WHERE run = events.run AND seq <= events.seq
    ORDER BY seq DESC LIMIT 1), 0)
  WHERE run IN (SELECT run FROM steps))";

// The flags are also the sort key for events with the same time. kEnd is the largest, so that the
// end of a stall or incident comes last.
enum Flag : std::int64_t { kWarning = 1, kStatus = 2, kHeartbeat = 4, kEnd = 8 };

std::int64_t flags_of(const event::Event& event) {
  const auto* status = std::get_if<event::Status>(&event.body);
  const auto* wait = std::get_if<event::LongWait>(&event.body);
  const auto* incident = std::get_if<event::Incident>(&event.body);
  const bool is_heartbeat = status && status->phase == event::Phase::kRunning && !event.warning;
  const bool is_end = (wait && !wait->ongoing) || (incident && !incident->ongoing);
  std::int64_t flags = 0;
  if (event.warning) flags |= kWarning;
  if (status != nullptr) flags |= kStatus;
  if (is_heartbeat) flags |= kHeartbeat;
  if (is_end) flags |= kEnd;
  return flags;
}

ClockSteps::Mark mark_of(std::int64_t seq, std::int64_t time, std::int64_t window,
                         std::int64_t flags) {
  return {static_cast<std::uint64_t>(seq), Millis(time), Millis(window), (flags & kStatus) != 0,
          (flags & kHeartbeat) != 0};
}

}  // namespace

OrderedEvents::OrderedEvents()
    : database_(kTables),
      add_event_(database_.prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_details_(database_.prepare("INSERT INTO details VALUES (?, ?)")),
      find_details_(database_.prepare("SELECT bytes FROM details WHERE id = ?")) {}

std::int64_t OrderedEvents::keep_details(std::uint64_t hash) {
  if (details_by_hash_.size() == kMostHashes) details_by_hash_.clear();
  const auto [known, is_new] = details_by_hash_.try_emplace(hash, details_kept_ + 1);
  if (is_new) add_details_.run(++details_kept_, packed_.details);
  return known->second;
}

void OrderedEvents::offer(const event::Event& event) {
  const auto key = static_cast<std::int64_t>(run_of(event));
  const auto [entry, is_new] = runs_.try_emplace(key);
  RunOrder& run = entry->second;
  if (is_new) run = {event.run_id, event.host_name, event.kernel};
  run.has_uptime |= event.uptime.has_value();

  pack(event.body, packed_);
  std::size_t content = std::hash<std::string>()(packed_.details);
  const std::int64_t details = keep_details(content);
  boost::hash_combine(content, std::hash<std::string>()(packed_.figures));
  const analysis::Period period = analysis::period_of(event);
  const std::int64_t time = event.timestamp.time_since_epoch().count();
  const std::int64_t window = (period.to - period.from).count();
  const auto seq = static_cast<std::int64_t>(event.seq);
  const std::int64_t flags = flags_of(event);
  add_event_.run(key, event.steady_time().count(), flags, static_cast<std::int64_t>(content), time,
                 seq, window, details, packed_.figures);

  run.came_in_order &= std::exchange(run.last_seq, event.seq) < event.seq;
  if (!run.came_in_order) return;
  run.numbering.add(event.seq);
  run.clock.add(mark_of(seq, time, window, flags));
}

// Rebuilds `numbering` and `clock` for each agent process whose events arrived out of order, by
// reading the events back in order of `seq`.
void OrderedEvents::review_numbers() {
  bool is_needed = false;
  for (auto& [key, run] : runs_) {
    if (run.came_in_order) continue;
    run.numbering = {};
    run.clock = {};
    is_needed = true;
  }
  if (!is_needed) return;
  scratch::Statement events = database_.prepare(
      "SELECT run, seq, time, content, window, flags FROM events ORDER BY 1, 2, 3, 4");
  std::optional<std::array<std::int64_t, 4>> last;
  while (events.next()) {
    const std::array place{events.number(0), events.number(1), events.number(2), events.number(3)};
    RunOrder& run = runs_.at(place[0]);
    if (std::exchange(last, place) == place || run.came_in_order) continue;
    run.numbering.add(place[1]);
    run.clock.add(mark_of(place[1], place[2], events.number(4), events.number(5)));
  }
}

void OrderedEvents::undo_clock_steps() {
  scratch::Statement add_step = database_.prepare("INSERT INTO steps VALUES (?, ?, ?)");
  bool is_any_stepped = false;
  for (auto& [key, run] : runs_) {
    if (run.has_uptime || run.numbering.has_several_sinks()) continue;
    for (const ClockSteps::ClockStep& step : run.clock.finish()) {
      // Ignore absurdly large steps of the clock, so that the sums of times cannot overflow.
      if (std::chrono::abs(step.total) > std::chrono::years(100)) break;
      add_step.run(key, static_cast<std::int64_t>(step.seq), event::Nanos(step.total).count());
      is_any_stepped = run.is_stepped = true;
    }
  }
  if (is_any_stepped) database_.execute(kUndoSteps);
}

std::shared_ptr<event::Event> OrderedEvents::with_details(std::int64_t id,
                                                          std::string_view figures) {
  if (const auto known = unpacked_.find(id); known != unpacked_.end()) {
    unpack_figures(figures, known->second->body);
    return known->second;
  }
  if (unpacked_.size() == kMostUnpacked) unpacked_.clear();
  auto event = std::make_shared<event::Event>();
  find_details_.start(id).next();
  unpack(find_details_.text(0), figures, event->body);
  return unpacked_[id] = event;
}

std::uint64_t OrderedEvents::hand_on(const OrderedReceiver& receiver) {
  review_numbers();
  undo_clock_steps();
  scratch::Statement events = database_.prepare(R"(
      SELECT run, steady, flags, content, time, seq, details, figures FROM events
      ORDER BY 1, 2, 3, 4, 5, 6)");
  std::uint64_t repeats = 0;
  std::optional<std::array<std::int64_t, 5>> last;
  std::uint64_t first_seq = 0;
  std::uint64_t last_seq = 0;
  while (events.next()) {
    const std::array place{events.number(0), events.number(1), events.number(2), events.number(3),
                           events.number(4)};
    const auto& [key, steady, flags, content, time] = place;
    const auto seq = static_cast<std::uint64_t>(events.number(5));
    const RunOrder& run = runs_.at(key);
    const bool is_alike = std::exchange(last, place) == place;
    if (!is_alike) first_seq = seq;
    const bool has_new_number = std::exchange(last_seq, seq) != seq;
    const auto event = with_details(events.number(6), events.text(7));
    if (is_alike && !(has_new_number && std::holds_alternative<event::Row>(event->body) &&
                      run.numbering.are_of_one_sink(first_seq, seq))) {
      ++repeats;
      continue;
    }
    event->timestamp = event::Time(Millis(time));
    event->uptime.reset();
    if (run.has_uptime || run.is_stepped) event->uptime = event::Nanos(steady);
    event->seq = seq;
    event->warning = (flags & kWarning) != 0;
    event->run_id = run.run_id;
    event->host_name = run.host_name;
    event->kernel = run.kernel;
    receiver(event);
  }
  return repeats;
}

}  // namespace lockblame::agent
