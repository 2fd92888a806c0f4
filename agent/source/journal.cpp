// The journal's files are read by the host's own journalctl, which knows their format.
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/source/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

// An entry is written after its event's timestamp, so none that is wanted lies before `since`.
std::string journal_command(event::Time since) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(std::max(since, event::Time{}));
  return fmt::format(
      "exec journalctl --quiet --all --output=json --output-fields=MESSAGE,LOCKBLAME_JSON "
      "--since=@{} SYSLOG_IDENTIFIER=lockblame",
      seconds.time_since_epoch().count());
}

// The agent's own log lines have the same identifier.
bool may_hold_an_event(std::string_view entry) {
  return entry.find(R"("LOCKBLAME_JSON":)") != entry.npos ||
         entry.find(R"("MESSAGE":"{)") != entry.npos;
}

}  // namespace

InputAccount read_journal(event::Time since, const Receiver& receiver) {
  std::unique_ptr<FILE, int (*)(FILE*)> entries(popen(journal_command(since).c_str(), "re"),
                                                pclose);
  EventLines lines("the journal", receiver, "record");
  Progress progress;
  std::string entry(Unwrapper::kLongestLine, '\0');
  while (entries && fgets(entry.data(), static_cast<int>(entry.size()), entries.get()) != nullptr) {
    const std::string_view text = std::string_view(entry).substr(0, entry.find('\0'));
    lines.take_record(may_hold_an_event(text) ? text : "");
    if (!progress.due()) continue;
    progress.show("reading the journal: " + event::format_count(lines.events(), "event"));
  }
  if (!entries || pclose(entries.release()) != 0) {
    throw std::invalid_argument(
        "cannot read the journal: that takes journalctl, and root or the group systemd-journal");
  }
  return lines.finish();
}

}  // namespace lockblame::agent
