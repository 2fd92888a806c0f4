#include "output/view/page/page_stalls.h"

#include <fmt/format.h>

#include <ranges>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/analysis_names.h"
#include "output/view/party_text.h"
#include "output/view/report/stall_list.h"

namespace lockblame::view {

nlohmann::json PageStalls::party(const char* role, const event::Party& party) {
  const auto id = [this](std::string_view text) { return data_.texts.id_of(event::as_text(text)); };
  std::string stack;
  for (const auto* frames : {&party.stack, &party.user_stack}) {
    for (const std::string& frame : *frames) stack += event::as_text(frame) + '\n';
  }
  return {role,
          data_.id_of(analysis::name_of(party)),
          id(event::state_in_words(party)),
          task_of(party),
          id(party.workload.cgroup_path),
          id(party.workload.image),
          id(party.process ? party.process->command_line : ""),
          data_.texts.id_of(stack)};
}

nlohmann::json PageStalls::parties_to(const event::LongWait& stall) {
  nlohmann::json parties = nlohmann::json::array({party("Waiter", *stall.waiter)});
  if (stall.holder)
    parties.push_back(party(stall.holder->is_stuck_too() ? "Also stuck" : "Holder", *stall.holder));
  for (const event::Party& link : stall.via) parties.push_back(party("Also stuck", link));
  for (const auto& [role, other] : {std::pair("Root cause", &stall.root_cause),
                                    {"Suspect", &stall.root_suspect},
                                    {"Suspect", &stall.suspect}}) {
    if (*other) parties.push_back(party(role, **other));
  }
  return parties;
}

void PageStalls::add(const analysis::WholeWait& whole) {
  ++count_;
  const event::LongWait& stall = whole.wait;
  const std::pair rank(stall.deadlock, stall.duration);
  if (kept_.size() == kMost) {
    if (rank <= kept_.begin()->first) return;
    kept_.erase(kept_.begin());
  }
  const auto id = [&](Key key) { return data_.id_of(cell(key, stall, {whole.host})); };
  const StallLine line = line_of(whole, {});
  kept_.emplace(
      rank,
      nlohmann::json{
          {"id", stall.id},
          {"host", id(Key::kHost)},
          {"on", id(Key::kLock)},
          {"waiter", id(Key::kWaiter)},
          {"holder", id(Key::kHolder)},
          {"rootCause", data_.texts.id_of(line.root_cause)},
          {"note", data_.texts.id_of(note_on(line))},
          {"tasks", std::max(stall.waiters, 1U)},
          {"times", {millis(whole.began), millis(whole.period.from), millis(whole.period.to)}},
          {"duration", stall.duration.count()},
          {"ongoing", stall.ongoing},
          {"message", line.message},
          {"parties", parties_to(stall)}}
          .dump());
}

void PageStalls::write() {
  std::vector<std::string>& stalls = data_.lists["stalls"];
  for (auto& [rank, stall] : std::views::reverse(kept_)) stalls.push_back(std::move(stall));
  data_.fields["stallCount"] = count_;
  if (count_ <= kMost) return;
  data_.merged.push_back(fmt::format(
      "Of {}, the page has the {} worst: deadlocks, then the longest. `lockblame report --stalls` "
      "lists them all.",
      event::format_count(count_, "stall"), event::format_count(kMost)));
}

}  // namespace lockblame::view
