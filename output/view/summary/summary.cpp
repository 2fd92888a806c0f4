#include "output/view/summary/summary.h"

#include <stdexcept>

namespace lockblame::view {

Summary::Summary(std::vector<Key> by, Wording wording, std::chrono::milliseconds step)
    : step_(step) {
  if (by != blame_.keys() || wording != Wording::kPlain) rows_.emplace(std::move(by), wording);
}

void Summary::add(const event::Event& event) {
  if (const auto* row = std::get_if<event::Contention>(&event.body)) add(event, *row);
  if (const auto* stall = std::get_if<event::Stall>(&event.body)) stalls_.add(event, *stall);
  if (const auto* pressure = std::get_if<event::Pressure>(&event.body))
    strains_[workload_name(pressure->waiter)].add(*pressure);
}

void Summary::add(const event::Event& event, const event::Contention& row) {
  const event::Nanos time = row.wait.total;
  if (time > event::Nanos::max() - total_.total) {
    throw std::invalid_argument("the waits add up to more than 292 years, the most that fits");
  }
  total_ += row.wait;
  // A window that ends as a step begins belongs to the step before.
  const auto last = event.timestamp.time_since_epoch() - std::chrono::milliseconds(1);
  const Origin origin{event.host_name, event::Time(last - last % step_), event.timestamp};
  strains_[blame_.add(row, origin).cells[kWaiterCell]].add(event.timestamp, row);
  if (blame_.size() > most_rows_) {
    blame_.keep_heaviest(most_rows_ / 2);
    has_dropped_rows_ = true;
  }
  if (rows_) rows_->add(row, origin);
  if (row.lock && !row.lock->name.empty()) coverage_.named_lock += time;
  if (row.cause) coverage_.named_cause += time;
  if (row.holder) coverage_.named_holder += time;
  if (row.folded) coverage_.folded += time;
  coverage_.by_relation[row.relation] += time;
}

}  // namespace lockblame::view
