#include <fmt/format.h>
#include <systemd/sd-journal.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/source/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

using Journal = std::unique_ptr<sd_journal, void (*)(sd_journal*)>;

int checked(int result) {
  if (result >= 0) return result;
  throw std::invalid_argument(fmt::format("cannot read the journal: {}", std::strerror(-result)));
}

// An entry is written after its event's timestamp, so none that is wanted lies before `since`.
Journal open_journal(event::Time since) {
  sd_journal* opened = nullptr;
  checked(sd_journal_open(&opened, SD_JOURNAL_LOCAL_ONLY));
  Journal journal(opened, sd_journal_close);
  checked(sd_journal_add_match(opened, "SYSLOG_IDENTIFIER=lockblame", 0));
  if (since <= event::Time{}) return journal;
  const std::chrono::microseconds start = since.time_since_epoch();
  checked(sd_journal_seek_realtime_usec(opened, start.count()));
  return journal;
}

std::string_view field(sd_journal* journal, const char* name) {
  const void* data = nullptr;
  std::size_t size = 0;
  if (sd_journal_get_data(journal, name, &data, &size) < 0) return {};
  return std::string_view(static_cast<const char*>(data), size).substr(std::strlen(name) + 1);
}

// Empty for the agent's own log lines, which have the same identifier.
std::string_view event_of(sd_journal* journal) {
  if (const auto json = field(journal, "LOCKBLAME_JSON"); !json.empty()) return json;
  const std::string_view message = field(journal, "MESSAGE");
  return message.starts_with('{') ? message : "";
}

}  // namespace

InputAccount read_journal(event::Time since, const Receiver& receiver) {
  const Journal journal = open_journal(since);
  EventLines lines("the journal", receiver, "record");
  Progress progress;
  while (checked(sd_journal_next(journal.get())) > 0) {
    lines.take_record(event_of(journal.get()));
    if (!progress.due()) continue;
    progress.show("reading the journal: " + event::format_count(lines.events(), "event"));
  }
  return lines.finish();
}

}  // namespace lockblame::agent
