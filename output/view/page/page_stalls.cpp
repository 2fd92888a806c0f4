#include "output/view/page/page_stalls.h"

#include <fmt/format.h>

#include <boost/algorithm/string/join.hpp>
#include <ranges>

#include "output/event/message.h"
#include "output/event/units.h"
#include "output/view/verdict/verdict.h"

namespace lockblame::view {

void PageStalls::add(const event::Event& event, const event::Stall& stall) {
  joiner_.add(event, stall, [this](const StallRecord& record) { keep(record); });
}

nlohmann::json PageStalls::party(const char* role, const event::Party& party) {
  const Activity activity = activity_of(party);
  return {role,
          texts_.id_of(workload_name(party)),
          texts_.id_of(event::state_in_words(party)),
          activity.doing(),
          texts_.id_of(activity.cgroup),
          texts_.id_of(activity.image),
          texts_.id_of(activity.command_line),
          texts_.id_of(activity.stack + activity.user_stack)};
}

void PageStalls::keep(const StallRecord& record) {
  const event::Stall& stall = record.stall;
  const std::pair rank(stall.deadlock, stall.duration);
  if (kept_.size() == kMost) {
    if (rank <= kept_.begin()->first) return;
    kept_.erase(kept_.begin());
  }
  nlohmann::json parties = nlohmann::json::array({party("Waiter", stall.waiter)});
  for (const auto& [role, other] : {std::pair("Holder", &stall.holder),
                                    {"Root cause", &stall.root_cause},
                                    {"Suspect", &stall.suspect}}) {
    if (*other) parties.push_back(party(role, **other));
  }
  nlohmann::json sightings;
  for (const Sighting& each : record.sightings) {
    sightings.push_back({each.time.time_since_epoch().count(), each.duration.count(), each.ongoing,
                         each.deadlock, texts_.id_of(each.holder), texts_.id_of(each.root_cause)});
  }
  const event::Contention row = stall.as_row();
  const Verdict verdict = verdict_on(Summary(), {&stall, 1});
  kept_.emplace(rank, nlohmann::json{{"id", stall.id},
                                     {"host", texts_.id_of(cell(Key::kHost, row, {record.host}))},
                                     {"on", texts_.id_of(cell(Key::kLock, row))},
                                     {"waiter", texts_.id_of(cell(Key::kWaiter, row))},
                                     {"tasks", std::max(stall.waiters, 1U)},
                                     {"sentences", boost::join(verdict.sentences, "\n")},
                                     {"advice", texts_.id_of(boost::join(verdict.advice, "\n"))},
                                     {"parties", parties},
                                     {"sightings", sightings}});
}

void PageStalls::write(PageData& data) {
  for (const auto& [id, record] : joiner_.open()) keep(record);
  nlohmann::json& stalls = data.fields["stalls"] = nlohmann::json::array();
  for (auto& [rank, stall] : std::views::reverse(kept_)) stalls.push_back(std::move(stall));
  data.fields["stallCount"] = joiner_.count();
  if (joiner_.count() <= kMost) return;
  data.merged.push_back(fmt::format(
      "Of {}, the page has the {} worst: deadlocks, then the longest. `lockblame report --stalls` "
      "lists them all.",
      event::format_count(joiner_.count(), "stall"), event::format_count(kMost)));
}

}  // namespace lockblame::view
