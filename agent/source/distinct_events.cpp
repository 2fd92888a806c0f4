// An event is known by its content and not by its `seq`, since each sink has numbers of its own.
// But one sink can write two rows that look the same, when --hide takes out what differs. Such
// twins are told from another sink's copies by the numbers: one sink's run on without a gap, and
// none of them is used twice.
#include "agent/source/distinct_events.h"

#include "output/event/fingerprint.h"
#include "output/event/json.h"
#include "output/event/parse.h"

namespace lockblame::agent {
namespace {

constexpr const char* kTables = R"(
  CREATE TABLE firsts (time, print, seq, run, PRIMARY KEY (time, print)) WITHOUT ROWID;
  CREATE TABLE copies (time, print, seq, run, PRIMARY KEY (time, print, seq)) WITHOUT ROWID;
  CREATE TABLE doubtful (time, print, json, PRIMARY KEY (time, print));
  CREATE TABLE stalls (run, id, ended, duration, time, print, json))";

constexpr const char* kAddCopy = R"(
  INSERT OR IGNORE INTO copies
  SELECT time, print, ?3, run FROM firsts WHERE time = ?1 AND print = ?2 AND seq != ?3)";

// In a stretch of numbers without a gap, each is the same distance from its rank.
constexpr const char* kFindStretches = R"(
  CREATE VIEW numbers AS SELECT run, seq FROM firsts UNION ALL SELECT run, seq FROM copies;
  CREATE TABLE stretches (run, low, high, PRIMARY KEY (run, low)) WITHOUT ROWID;
  INSERT INTO stretches SELECT run, min(seq), max(seq) FROM (
    SELECT run, seq, seq - row_number() OVER (PARTITION BY run ORDER BY seq) AS distance
    FROM numbers
    WHERE run NOT IN (SELECT run FROM numbers GROUP BY run, seq HAVING count(*) > 1))
  GROUP BY run, distance)";

constexpr const char* kListTwins = R"(
  SELECT json, copies.seq
  FROM doubtful JOIN firsts USING (time, print) JOIN copies USING (time, print)
  WHERE max(firsts.seq, copies.seq) <= (
    SELECT high FROM stretches WHERE run = firsts.run AND low <= min(firsts.seq, copies.seq)
    ORDER BY low DESC LIMIT 1))";

std::int64_t run_of(const event::Event& event) {
  return static_cast<std::int64_t>(std::hash<std::string>()(event.run_id + event.host_name));
}

std::int64_t number_of(const event::Event& event) {
  return static_cast<std::int64_t>(event.seq);
}

}  // namespace

DistinctEvents::DistinctEvents(Receiver receiver)
    : receiver_(std::move(receiver)),
      database_(kTables),
      add_first_(database_.prepare("INSERT OR IGNORE INTO firsts VALUES (?, ?, ?, ?)")),
      add_copy_(database_.prepare(kAddCopy)),
      find_doubtful_(database_.prepare("SELECT 1 FROM doubtful WHERE time = ? AND print = ?")),
      add_doubtful_(database_.prepare("INSERT INTO doubtful VALUES (?, ?, ?)")),
      add_stall_(database_.prepare("INSERT INTO stalls VALUES (?, ?, ?, ?, ?, ?, ?)")) {}

void DistinctEvents::offer(event::Event&& event) {
  const std::int64_t time = event.timestamp.time_since_epoch().count();
  const auto print = static_cast<std::int64_t>(event::fingerprint(event));
  if (!add_first_.run(time, print, number_of(event), run_of(event)))
    return note_copy(event, time, print);
  const auto* stall = std::get_if<event::Stall>(&event.body);
  if (stall == nullptr) return receiver_(std::move(event));
  add_stall_.run(run_of(event), stall->id, !stall->ongoing, stall->duration.count(), time, print,
                 event::to_whole_json(event));
}

void DistinctEvents::note_copy(const event::Event& event, std::int64_t time, std::int64_t print) {
  ++repeats_;
  if (!add_copy_.run(time, print, number_of(event))) return;
  if (!std::holds_alternative<event::Contention>(event.body)) return;
  has_doubts_ = true;
  if (!find_doubtful_.start(time, print).next())
    add_doubtful_.run(time, print, event::to_whole_json(event));
}

void DistinctEvents::hand_on_twins() {
  database_.execute(kFindStretches);
  for (scratch::Statement twins = database_.prepare(kListTwins); twins.next(); --repeats_) {
    auto twin = std::get<event::Event>(event::from_json(twins.text(0)));
    twin.seq = twins.number(1);
    receiver_(std::move(twin));
  }
}

std::uint64_t DistinctEvents::finish() {
  if (has_doubts_) hand_on_twins();
  scratch::Statement stalls =
      database_.prepare("SELECT json FROM stalls ORDER BY run, id, ended, duration, time, print");
  while (stalls.next()) receiver_(std::get<event::Event>(event::from_json(stalls.text(0))));
  return repeats_;
}

}  // namespace lockblame::agent
