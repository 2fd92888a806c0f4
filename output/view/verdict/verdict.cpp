#include "output/view/verdict/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "output/event/json_writer.h"
#include "output/event/message.h"
#include "output/event/reasons.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/summary/caveats.h"
#include "output/view/verdict/counsel.h"

namespace lockblame::view {
namespace {

using namespace std::chrono_literals;
using event::format_duration;
using event::format_share;
using event::Nanos;

std::string spoken(const std::string& name) {
  if (name == "(kernel)") return "the kernel";
  return name == "/" ? "the root cgroup" : event::shorten(name, 200);
}

// Zero if the events cover no time.
Nanos per_second(Nanos time, const Summary& summary) {
  const std::chrono::duration<double> watched = summary.runs().watched();
  return watched < 1ms ? Nanos{}
                       : std::chrono::round<Nanos>(std::min<std::chrono::duration<double>>(
                             time / watched.count(), std::chrono::years(100)));
}

const Strain& strain_of(const std::string& waiter, const Summary& summary) {
  static const Strain kNone;
  const auto found = summary.strains().find(waiter);
  return found == summary.strains().end() ? kNone : found->second;
}

std::string harm_sentence(const Harm& harm, const Summary& summary, bool is_now) {
  const std::string who = spoken(harm.waiter);
  const std::string what = what_in_words(harm);
  if (!harm.stalls.empty()) {
    const event::Stall& stall = *harm.stalls.front();
    if (is_now || stall.duration >= harm.time || (stall.ongoing && stall.duration >= 1s)) {
      return fmt::format("{} {} for {}{} on {}.", who,
                         stall.ongoing ? "has been stuck" : "was stuck",
                         stall.inherited ? "at least " : "", format_duration(stall.duration), what);
    }
  }
  const Nanos watched = summary.runs().watched();
  const auto& pressure = strain_of(harm.waiter, summary).pressure;
  const Nanos wall = pressure ? pressure->lock + pressure->blocking : Nanos{};
  const std::string how_long =
      wall > Nanos{} && wall >= watched / 100
          ? format_share(wall, watched) + " of the time"
          : fmt::format("for {} in all", format_duration(harm.all_waiting));
  return fmt::format("{} was stuck {} ({} of waiting a second), {} on {}.", who, how_long,
                     format_duration(per_second(harm.all_waiting, summary)),
                     harm.time > harm.all_waiting / 2 ? "mostly" : "partly", what);
}

// ", while it is throttled", by the longest stall that shows something of note.
std::string holders_state(const Harm& harm) {
  for (const event::Stall* stall : harm.stalls) {
    if (harm.chain != nullptr && stall != harm.chain) continue;
    if (!stall->holder || workload_name(*stall->holder) != harm.holder) continue;
    const event::Party& holder = *stall->holder;
    if (harm.chain == nullptr && event::is_stuck_too(holder)) continue;
    const std::string words = event::state_in_words(holder);
    if (words.empty() || words == "running" || words == "sleeping") break;
    return ", while it is " + words;
  }
  return "";
}

std::string holding_sentence(const Harm& harm) {
  const std::string who = spoken(harm.holder);
  const std::string evidence = sample_of(harm).holder.evidence;
  if (evidence == "freeze") return who + " froze that file system.";
  if (evidence == "server") return fmt::format("{} runs that server{}.", who, holders_state(harm));
  if (evidence == "limit")
    return harm.is_own ? "The limit is its own." : fmt::format("The limit is that of {}.", who);
  const Nanos longest = harm.holders_row != nullptr ? harm.holders_row->hold.max : Nanos{};
  return fmt::format(
      "{} it{}{}.", harm.is_own ? "Its own tasks hold" : who + " holds",
      longest > Nanos{} ? " for up to " + format_duration(longest) + " at a time" : "",
      holders_state(harm));
}

std::string root_cause_sentence(const Harm& harm) {
  const event::Party& root = *harm.chain->root_cause;
  std::string state = event::state_in_words(root);
  state = state.empty() ? "" : ", which is " + state;
  if (root.evidence == "freeze") state = ", which froze a file system";
  return event::as_text(
      fmt::format("The root cause is {}{}{}. The holder is a fellow victim: it is {}.",
                  event::role_in_words(root), spoken(workload_name(root)), state,
                  event::state_in_words(*harm.chain->holder)));
}

std::string unproved_sentence(const Harm& harm) {
  if (harm.basis == "writes" && !harm.suspect.empty()) {
    return fmt::format("No culprit is proved. The suspect is {}, which wrote most to that disk.",
                       spoken(harm.suspect));
  }
  if (!harm.suspect.empty()) {
    return fmt::format("No culprit is proved. The suspect is {}, which {}.", spoken(harm.suspect),
                       harm.basis == "next"    ? "was next in line and had no CPU"
                       : harm.basis == "owner" ? "had it as most of these waits began"
                                               : "was its last reader");
  }
  const Sample sample = sample_of(harm);
  std::string why(event::reason_in_words(sample.reason));
  if (is_foreign(sample.relation) || sample.relation == "self")
    why = sample.holder.name.empty() ? "the events name no holder" : "no one holder stands out";
  return why.empty() ? "No culprit is proved." : fmt::format("No culprit is proved: {}.", why);
}

std::string blame_sentence(const Harm& harm) {
  if (harm.holder.empty()) return unproved_sentence(harm);
  if (harm.is_mutual) {
    return fmt::format("It and {} hold each other up, so no culprit is proved.",
                       spoken(harm.holder));
  }
  if (harm.chain != nullptr && !harm.chain->root_cause)
    return holding_sentence(harm) + " So no culprit is proved.";
  if (harm.chain != nullptr && harm.culprit != harm.holder) return root_cause_sentence(harm);
  if (harm.holders_row == nullptr) return holding_sentence(harm);
  return fmt::format("{} That is proved for {} of this waiting.", holding_sentence(harm),
                     format_share(harm.holders_row->wait.total, harm.time));
}

std::string deadlock_sentence(const Harm& harm) {
  const bool is_cycle = std::ranges::any_of(harm.stalls, &event::Stall::deadlock);
  return is_cycle ? "This is a deadlock: the holders wait for each other." : "";
}

std::string other_pressure_sentence(const Strain& strain) {
  if (!strain.pressure || strain.pressure->interval == Nanos{}) return "";
  const event::Pressure& sum = *strain.pressure;
  std::vector<std::string> high;
  std::vector<std::string> low;
  for (const auto& [time, name, harm] :
       {std::tuple(sum.cpu, "CPU", "short of CPU"),
        {sum.memory, "memory", "short of memory"},
        {sum.throttled, "throttling", "throttled by a CPU limit"}}) {
    if (!time) continue;
    if (*time < sum.interval / 50) {
      low.emplace_back(name);
    } else {
      high.push_back(fmt::format("{} {}", harm, format_share(*time, sum.interval)));
    }
  }
  if (!high.empty()) return fmt::format("It was also {} of the time.", event::list_in_words(high));
  return fmt::format("{} {} not the cause (under 2%).", event::list_in_words(low),
                     low.size() > 1 ? "are" : "is");
}

std::string when_sentence(const Strain& strain, const Summary& summary) {
  if (summary.runs().watched() <= 2min || strain.worst().waiting == Nanos{}) return "";
  return fmt::format("It was worst from {}.", format_moment(strain.worst().start));
}

Verdict all_clear(const Summary& summary) {
  std::map<std::string, Nanos> by_waiter;
  for (const Row* row : summary.blame().ranked()) {
    if (!is_placeholder(row->cells[kWaiterCell]))
      by_waiter[row->cells[kWaiterCell]] += row->wait.total;
  }
  const std::string unmatched = unmatched_sentence(summary.runs());
  if (summary.total() == event::Wait{} && summary.stalls().count() == 0) {
    if (!unmatched.empty()) return {.sentences = {unmatched}};
    if (summary.filtered()) return {.sentences = {"No waits match the filters."}};
  }
  const auto most = std::ranges::max_element(by_waiter, {}, [](auto& each) { return each.second; });
  std::string largest = "no workload was seen waiting in the kernel";
  Nanos rate{};
  if (most != by_waiter.end()) {
    rate = per_second(most->second, summary);
    largest =
        fmt::format("the most that any workload waited is {} ({} a second), by {}",
                    format_duration(most->second), format_duration(rate), spoken(most->first));
  }
  return {.ms_per_s = std::chrono::duration<double, std::milli>(rate).count(),
          .sentences = {fmt::format("Nothing significant: {}.", largest),
                        std::string(kSignificanceRule)}};
}

}  // namespace

Verdict verdict_on(const Summary& summary, std::span<const event::Stall> stuck_now) {
  const std::optional<Harm> harm = worst_harm(summary, stuck_now);
  if (!harm) return all_clear(summary);
  const Strain& strain = strain_of(harm->waiter, summary);
  const Nanos counted =
      harm->rows.empty() ? Nanos{} : std::min(harm->all_waiting, summary.total().total);
  Verdict verdict{
      .significant = true,
      .waiter = harm->waiter,
      .culprit = harm->culprit == harm->waiter ? "" : harm->culprit,
      .suspect = harm->suspect,
      .what = what_of(*harm),
      .label = harm->label,
      .ms_per_s = std::chrono::duration<double, std::milli>(per_second(counted, summary)).count(),
      .sentences = {harm_sentence(*harm, summary, !stuck_now.empty()), deadlock_sentence(*harm),
                    blame_sentence(*harm), other_pressure_sentence(strain),
                    when_sentence(strain, summary)},
      .advice = advice_for(*harm)};
  std::erase(verdict.sentences, "");
  return verdict;
}

std::vector<std::string> Verdict::all_sentences() const {
  std::vector<std::string> all = sentences;
  all.insert(all.end(), advice.begin(), advice.end());
  return all;
}

std::string Verdict::json() const {
  event::JsonWriter::Json object{
      {"significant", significant},
      {"message", event::as_text(fmt::to_string(fmt::join(all_sentences(), " ")))}};
  for (const auto& [key, name] : {std::pair("waiter", &waiter),
                                  {"culprit", &culprit},
                                  {"suspect", &suspect},
                                  {"what", &what}}) {
    if (!name->empty()) object[key] = event::as_text(*name);
  }
  if (ms_per_s > 0) object["ms_per_s"] = std::round(1000 * ms_per_s) / 1000;
  return object.dump() + '\n';
}

}  // namespace lockblame::view
