// The journal's files are read by the host's own journalctl, which knows their format.
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/input/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;

// Reads from two minutes before `since`. A stall or incident that was in progress at `since` may
// have had its latest event up to a minute earlier. journalctl selects by the time at which an
// entry was written. That is never before the event's timestamp, so it needs no further margin.
std::string journal_command(event::Time since) {
  const event::Time start = std::max(since, event::Time{} + 2min) - 2min;
  return fmt::format(
      "exec journalctl --quiet --all --output=json "
      "--output-fields=MESSAGE,LOCKBLAME_JSON,_UID,_SYSTEMD_UNIT --since=@{} "
      "SYSLOG_IDENTIFIER=lockblame",
      std::chrono::floor<std::chrono::seconds>(start).time_since_epoch().count());
}

// Tells events from the agent's own log lines, which have the same SYSLOG_IDENTIFIER.
bool may_hold_an_event(std::string_view entry) {
  return entry.find(R"("LOCKBLAME_JSON":)") != entry.npos ||
         entry.find(R"("MESSAGE":"{)") != entry.npos;
}

// Any user can write an entry under our identifier, so the writer is checked by _UID and
// _SYSTEMD_UNIT, which only journald can set. A user cannot pass by naming a unit of their own
// lockblame.service: its entries have that user's service manager as their _SYSTEMD_UNIT.
class TrustedWriters {
 public:
  TrustedWriters() {
    if (const passwd* service = getpwnam("lockblame"))
      users_.insert(std::to_string(service->pw_uid));
  }

  [[nodiscard]] bool wrote(std::string_view entry) const {
    boost::json::error_code error;
    const boost::json::value fields = boost::json::parse(entry, error, {}, lenient_json());
    const auto text_at = [&fields](std::string_view name) {
      const auto* value = fields.is_object() ? fields.get_object().if_contains(name) : nullptr;
      return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
    };
    return users_.contains(text_at("_UID")) || text_at("_SYSTEMD_UNIT") == "lockblame.service";
  }

 private:
  std::set<std::string> users_{"0", std::to_string(getuid())};
};

}  // namespace

InputAccount read_journal(event::Time since, const EventReceiver& receiver) {
  std::unique_ptr<FILE, int (*)(FILE*)> entries(popen(journal_command(since).c_str(), "re"),
                                                pclose);
  EventLines lines("the journal", receiver, "record");
  Progress progress;
  const TrustedWriters trusted;
  std::uint64_t forged = 0;
  std::string entry(Unwrapper::kLongestLine, '\0');
  while (entries && fgets(entry.data(), static_cast<int>(entry.size()), entries.get()) != nullptr) {
    const std::string_view text = std::string_view(entry).substr(0, entry.find('\0'));
    const bool is_forged = may_hold_an_event(text) && !trusted.wrote(text);
    forged += is_forged ? 1 : 0;
    lines.take_record(may_hold_an_event(text) && !is_forged ? text : "");
    if (!progress.due()) continue;
    progress.show("reading the journal: " + event::format_count(lines.events(), "event"));
  }
  if (!entries || pclose(entries.release()) != 0) {
    throw std::invalid_argument(
        "cannot read the journal: that takes journalctl, and root or the group systemd-journal");
  }
  InputAccount account = lines.finish();
  if (forged > 0) {
    account.complaints.push_back(fmt::format(
        "the journal: left out {} in lockblame's name that neither root nor the service wrote",
        event::format_count(forged, "record")));
  }
  return account;
}

}  // namespace lockblame::agent
