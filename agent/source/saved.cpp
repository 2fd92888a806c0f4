#include "agent/source/saved.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "agent/console/console.h"
#include "agent/source/distinct_events.h"

namespace lockblame::agent {
namespace {

[[noreturn]] void refuse_empty(const std::vector<InputAccount>& inputs, bool journal) {
  throw std::invalid_argument(fmt::format(
      "no lockblame events in {}: {}", inputs.size() == 1 ? inputs[0].name : "any input",
      journal ? "the agent writes them there with --output journald, and reading them takes root "
                "or the group systemd-journal"
              : "expected its JSON events, bare or as a log tool wraps them, in UTF-8 and not "
                "UTF-16"));
}

}  // namespace

SavedAccount read_saved(const std::vector<std::string>& files,
                        std::optional<event::Time> journal_since, const Receiver& receiver) {
  DistinctEvents distinct(receiver);
  const Receiver offer = [&distinct](event::Event&& event) { distinct.offer(std::move(event)); };
  std::vector<InputAccount> inputs;
  if (journal_since) inputs.push_back(read_journal(*journal_since, offer));
  for (const std::string& file : files) inputs.push_back(read_file(file, offer));
  if (inputs.empty()) inputs.push_back(read_file("-", offer));
  const bool none = std::ranges::none_of(inputs, &InputAccount::events);
  SavedAccount account;
  for (InputAccount& input : inputs) {
    std::ranges::move(input.complaints, std::back_inserter(account.complaints));
    if (input.events == 0 && !none) account.complaints.push_back(input.name + ": no events");
  }
  std::ranges::for_each(account.complaints, remark);
  if (none) refuse_empty(inputs, journal_since.has_value());
  account.repeats = distinct.finish();
  return account;
}

}  // namespace lockblame::agent
