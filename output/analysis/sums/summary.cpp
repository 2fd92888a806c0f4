#include "output/analysis/sums/summary.h"

#include <stdexcept>
#include <utility>

#include "output/analysis/judge/subject.h"
#include "output/event/message.h"
#include "output/event/text.h"

namespace lockblame::analysis {

Summary::Summary(std::vector<Key> by, Wording wording, std::chrono::milliseconds step,
                 Period period)
    : sums_(std::move(by), wording), step_(step), runs_(period) {}

void Summary::add(const event::Event& event) {
  const auto* row = std::get_if<event::Row>(&event.body);
  if (row == nullptr) return;
  const event::Nanos time = row->wait.total;
  if (time > event::Nanos::max() - total_.total) {
    throw std::invalid_argument("the waits add up to more than 292 years, the most that fits");
  }
  total_ += row->wait;
  if (row->lock() != nullptr && !row->lock()->name.empty()) coverage_.named_lock += time;
  if (row->cause() != nullptr) coverage_.named_cause += time;
  if (row->holder) coverage_.named_holder += time;
  if (row->folded) coverage_.folded += time;
  if (row->waiter && row->waiter->is_workload()) note_largest(event, *row);
  if (sums_.keys().empty()) return;
  // Put the row into the time bucket in which its window ends. A window that ends exactly on a
  // boundary belongs to the earlier bucket, so a millisecond is taken off.
  const auto last = event.timestamp.time_since_epoch() - std::chrono::milliseconds(1);
  sums_.add(event.body, {event.host_name, event::Time(last - last % step_), event.timestamp});
  if (row->holder && is_another_workload(row->relation))
    caused_[name_of(*row->holder).text] += time;
}

// Tracks the workload and the lock or cause with the most waiting in any one run, which is the life
// of one agent process. Runs are added one after another, so only the sums of the latest run need
// to be kept.
void Summary::note_largest(const event::Event& event, const event::Row& row) {
  const event::RunKey run = run_of(event);
  if (std::exchange(latest_run_, run) != run) of_latest_run_.clear();
  const Subject subject = subject_of(row);
  const event::Nanos time = of_latest_run_[{subject.waiter, subject.awaited}] += row.wait.total;
  if (time <= largest_.time) return;
  const auto* cause = std::get_if<event::Cause>(&row.awaited);
  std::string awaited =
      cause != nullptr ? cause_in_words(*cause) : event::as_text(what_of(row.awaited));
  largest_ = {run, name_in_words(*row.waiter),
              awaited.empty() ? "unnamed locks" : event::shorten(std::move(awaited), 200), time};
}

void Summary::count(const event::LongWait& wait) {
  ++long_waits_.count;
  long_waits_.longest = std::max(long_waits_.longest, wait.duration);
}

}  // namespace lockblame::analysis
