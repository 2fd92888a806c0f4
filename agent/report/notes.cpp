#include "agent/report/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "output/event/units.h"

namespace lockblame::agent {
namespace {

using analysis::Key;

// A `--by` key whose value in an event is only an example. An event sums many waits, and shows,
// say, the thread of only the heaviest one. The key is exact if the trace ran with `--split` and
// `split_name`. `split` points to that option's flag, and is null if there is no such option.
struct Sampled {
  Key key;
  bool Split::* split;
  std::string_view split_name;
};

constexpr std::array<Sampled, 7> kSampled{{{Key::kThread, &Split::thread, "thread"},
                                           {Key::kInstance, &Split::instance, "instance"},
                                           {Key::kAddress, &Split::instance, "instance"},
                                           {Key::kCaller, &Split::caller, "caller"},
                                           {Key::kSyscall, &Split::caller, "caller"},
                                           {Key::kHolderCaller, nullptr, ""},
                                           {Key::kHolderThread, nullptr, ""}}};

bool relies_on(const ReportOptions& options, Key key) {
  const Filters& filters = options.trace.filters;
  return std::ranges::count(options.by, key) > 0 ||
         (key == Key::kCaller && !options.only.frames.empty()) ||
         (key == Key::kThread && !(filters.pids.empty() && filters.tids.empty()));
}

std::string sampling_note(const Sampled& sampled) {
  std::string note =
      fmt::format("The {} is only sampled: each event's time goes to that of its heaviest wait",
                  analysis::name_of(sampled.key));
  if (sampled.split == nullptr) return note + ".";
  return fmt::format("{}, unless the agent ran with --split {}.", note, sampled.split_name);
}

}  // namespace

std::vector<std::string> precision_notes(const ReportOptions& options, const Collector& collector,
                                         bool live) {
  std::vector<std::string> notes;
  for (const Sampled& sampled : kSampled) {
    const bool exact = live && sampled.split != nullptr;
    if (!exact && relies_on(options, sampled.key)) notes.push_back(sampling_note(sampled));
  }
  const auto& ids = options.trace.filters.cgroup_ids;
  if (!live && !(ids.include.empty() && ids.exclude.empty())) {
    notes.emplace_back(
        "A cgroup's id covers its children only in events that have cgroup.ancestors.");
  }
  for (const std::string& name : options.tracing_options_given) {
    if (!live && !applies_to_saved_events(name))
      notes.push_back(
          fmt::format("--{} applies to a live trace, and does not change saved events.", name));
  }
  if (collector.undecided() > event::Nanos{}) {
    notes.push_back(fmt::format("Left out {} in folded rows, which lack what the filters ask for.",
                                event::format_duration(collector.undecided())));
  }
  return notes;
}

void split_as_needed(ReportOptions& options) {
  for (const Sampled& sampled : kSampled) {
    if (sampled.split && relies_on(options, sampled.key)) options.trace.split.*sampled.split = true;
  }
  options.trace.show_addresses |= relies_on(options, Key::kAddress);
}

}  // namespace lockblame::agent
