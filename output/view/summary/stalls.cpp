#include "output/view/summary/stalls.h"

#include <algorithm>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/view/summary/keys.h"

namespace lockblame::view {
namespace {

StallLine line_of(const StallRecord& record) {
  const event::Stall& stall = record.stall;
  const auto name = [](const auto& party) { return party ? workload_name(*party) : ""; };
  return {record.last_seen - std::chrono::floor<event::Time::duration>(stall.duration),
          stall.duration,
          stall.waiters,
          stall.hang,
          stall.ongoing,
          stall.deadlock,
          event::as_text(record.host),
          workload_name(stall.waiter),
          cell(Key::kLock, stall.as_row()),
          name(stall.holder),
          name(stall.root_cause),
          name(stall.suspect),
          event::describe(stall)};
}

}  // namespace

void Stalls::add(const event::Event& event, const event::Stall& stall) {
  joiner_.add(event, stall, [this](StallRecord&& record) { keep(std::move(record)); });
}

void Stalls::keep(StallRecord&& record) {
  if (lines_) lines_->push_back(line_of(record));
  auto& kept = record.stall.deadlock ? closed_deadlocks_ : closed_;
  kept.emplace(record.stall.duration, std::move(record));
  if (kept.size() > kKept) kept.erase(kept.begin());
}

std::vector<StallLine> Stalls::all() const {
  std::vector<StallLine> lines = lines_.value();
  for (const auto& [id, record] : joiner_.open()) lines.push_back(line_of(record));
  return lines;
}

std::vector<const StallRecord*> Stalls::longest() const {
  std::vector<const StallRecord*> records;
  for (const auto& [id, record] : joiner_.open()) records.push_back(&record);
  for (const auto* kept : {&closed_, &closed_deadlocks_}) {
    for (const auto& [duration, record] : *kept) records.push_back(&record);
  }
  std::ranges::sort(records, std::greater(), [](const StallRecord* record) {
    return std::pair(record->stall.duration, record->last_seen);
  });
  std::size_t rank = 0;
  std::erase_if(records, [&](auto* record) { return ++rank > kKept && !record->stall.deadlock; });
  return records;
}

}  // namespace lockblame::view
