#include "agent/input/saved.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "agent/console/console.h"
#include "agent/input/migration.h"

namespace lockblame::agent {
namespace {

std::string lack_of_events(const std::vector<InputAccount>& inputs, bool journal) {
  return fmt::format(
      "no lockblame events in {}: {}", inputs.size() == 1 ? inputs[0].name : "any input",
      journal ? "the agent writes them there with --output journald, and reading them takes root "
                "or the group systemd-journal"
              : "expected its JSON events, bare or as a log tool wraps them, in UTF-8 and not "
                "UTF-16");
}

}  // namespace

void SavedAccount::fail_if_incomplete() const {
  if (!failure.empty()) throw std::invalid_argument(failure);
}

SavedAccount read_saved(const std::vector<std::string>& files,
                        std::optional<event::Time> journal_since, const OrderedReceiver& receiver) {
  OrderedEvents ordered;
  const EventReceiver offer = [&ordered](event::Event&& event) {
    if (!event.uptime) rename_user_units(event);
    ordered.offer(event);
  };
  std::vector<InputAccount> inputs;
  if (journal_since) inputs.push_back(read_journal(*journal_since, offer));
  for (const std::string& file : files) inputs.push_back(read_file(file, offer));
  if (inputs.empty()) inputs.push_back(read_file("-", offer));
  const bool none = std::ranges::none_of(inputs, &InputAccount::events);
  SavedAccount account;
  for (InputAccount& input : inputs) {
    std::ranges::move(input.complaints, std::back_inserter(account.complaints));
    if (!input.failure.empty()) {
      account.failure += (account.failure.empty() ? "" : "; ") + input.failure;
    } else if (input.events == 0 && !none) {
      account.complaints.push_back(input.name + ": no events");
    }
  }
  std::ranges::for_each(account.complaints, remark);
  if (none) {
    account.fail_if_incomplete();
    const std::string complaint = lack_of_events(inputs, journal_since.has_value());
    // With --journal and --since, finding no events is not an error. It means that no agent ran in
    // that period, and the verdict says so.
    if (journal_since <= event::Time::min()) throw std::invalid_argument(complaint);
    remark(complaint);
  }
  account.repeats = ordered.hand_on(receiver);
  return account;
}

}  // namespace lockblame::agent
