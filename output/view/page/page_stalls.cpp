#include "output/view/page/page_stalls.h"

#include <fmt/format.h>

#include <ranges>

#include "output/analysis/judge/wording.h"
#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/analysis_names.h"
#include "output/view/party_text.h"

namespace lockblame::view {

nlohmann::json PageStalls::party(const char* role, const event::Party& party) {
  const auto id = [this](std::string_view text) { return texts_.id_of(event::as_text(text)); };
  std::string stack;
  for (const auto* frames : {&party.stack, &party.user_stack}) {
    for (const std::string& frame : *frames) stack += event::as_text(frame) + '\n';
  }
  return {role,
          id(analysis::name_of(party).text),
          id(event::state_in_words(party)),
          task_of(party),
          id(party.workload.cgroup_path),
          id(party.workload.image),
          id(party.process ? party.process->command_line : ""),
          texts_.id_of(stack)};
}

void PageStalls::add(const analysis::WholeWait& whole) {
  ++count_;
  const event::LongWait& stall = whole.wait;
  const std::pair rank(stall.deadlock, stall.duration);
  if (kept_.size() == kMost) {
    if (rank <= kept_.begin()->first) return;
    kept_.erase(kept_.begin());
  }
  nlohmann::json parties = nlohmann::json::array({party("Waiter", *stall.waiter)});
  for (const auto& [role, other] : {std::pair("Holder", &stall.holder),
                                    {"Root cause", &stall.root_cause},
                                    {"Suspect", &stall.root_suspect},
                                    {"Suspect", &stall.suspect}}) {
    if (*other) parties.push_back(party(role, **other));
  }
  const auto id = [&](Key key) { return texts_.id_of(cell(key, stall, {whole.host}).text); };
  const auto millis = [](event::Time time) { return time.time_since_epoch().count(); };
  const event::Finding finding = analysis::finding_on(stall);
  const std::string root_cause = stall.root_cause ? analysis::name_of(*stall.root_cause).text : "";
  kept_.emplace(
      rank,
      nlohmann::json{
          {"id", stall.id},
          {"host", id(Key::kHost)},
          {"on", id(Key::kLock)},
          {"waiter", id(Key::kWaiter)},
          {"holder", id(Key::kHolder)},
          {"rootCause", texts_.id_of(root_cause)},
          {"tasks", std::max(stall.waiters, 1U)},
          {"times", {millis(whole.began), millis(whole.period.from), millis(whole.period.to)}},
          {"duration", stall.duration.count()},
          {"ongoing", stall.ongoing},
          {"deadlock", stall.deadlock},
          {"sentences", {finding.harm, finding.blame}},
          {"advice", {texts_.id_of(finding.likely_cause), texts_.id_of(finding.what_to_do)}},
          {"parties", parties}}
          .dump());
}

void PageStalls::write(PageData& data) {
  std::vector<std::string>& stalls = data.lists["stalls"];
  for (auto& [rank, stall] : std::views::reverse(kept_)) stalls.push_back(std::move(stall));
  data.fields["stallCount"] = count_;
  if (count_ <= kMost) return;
  data.merged.push_back(fmt::format(
      "Of {}, the page has the {} worst: deadlocks, then the longest. `lockblame report --stalls` "
      "lists them all.",
      event::format_count(count_, "stall"), event::format_count(kMost)));
}

}  // namespace lockblame::view
