#include "bpf/tracer/blockers/output_trail.h"

#include <algorithm>

#include "bpf/symbols/lists.h"
#include "bpf/symbols/paths.h"

namespace lockblame::bpf {
namespace {

constexpr std::size_t kLongestTrail = 5;
constexpr std::size_t kMostOutputsOfAProcess = 128;
constexpr std::size_t kMostThreadsOfAProcess = 1024;
constexpr Nanos kLifeOfAStep = std::chrono::milliseconds(200);
// The pipes and sockets that a busy program writes to are often full for a moment. So one counts as
// holding the program up only when it has been full for this long.
constexpr Nanos kFullForLong = std::chrono::milliseconds(400);

}  // namespace

OutputTrail::Onward OutputTrail::onward_from(const lb_task_facts& process, Instant now) {
  const Places places = names_.places();
  Onward onward;
  bool has_one_reader = true;
  for (const lb_open_file& file : probes_.outputs_of(process.actor.task, kMostOutputsOfAProcess)) {
    const Address address = file.keys[LB_BY_FILE];
    const auto output = full_output(places, address, root_of(places, process.actor.task));
    const Instant full_since = fullness_.note(address, output ? output->object : 0, now).since;
    if (!output) continue;
    const Blocker blocker = finder_.of_output(*output, process.process.pid, now);
    onward.is_known = onward.is_known && blocker.is_known;
    // A program that fills a pipe which only it reads is not held up by anybody else, so the pipe
    // is skipped. A FIFO is the exception: a container's shim keeps the reading end of its own FIFO
    // open, so that the real reader, the runtime's daemon, can go away and come back.
    const bool is_its_own =
        blocker.holder && blocker.holder->facts.process.pid == process.process.pid;
    if (now - full_since < kFullForLong || (is_its_own && !output->is_a_fifo)) continue;
    const bool is_the_first = !onward.cause;
    if (is_the_first) {
      onward.cause = {.kind = CauseKind::kPipe, .path = output->path, .server = output->server};
      onward.reader = blocker.holder;
    }
    has_one_reader = has_one_reader && blocker.holder && !is_its_own &&
                     finder_.are_one_workload(blocker.holder->facts.actor.cgroup,
                                              onward.reader->facts.actor.cgroup);
  }
  if (!has_one_reader) onward.reader.reset();
  return onward;
}

std::optional<std::vector<OutputTrail::Hop>> OutputTrail::from(const Holder& reader, Instant now) {
  if (now - recent_since_ > kLifeOfAStep) {
    recent_.clear();
    recent_since_ = now;
  }
  std::vector<Hop> steps{{reader}};
  while (steps.size() < kLongestTrail) {
    const lb_task_facts last = steps.back().process.facts;
    // Stop at a process that is stopped or frozen. That alone explains why it does not read,
    // whether or not its own outputs are full.
    if (is_halted(last)) break;
    auto known = recent_.find(last.process.pid);
    if (known == recent_.end())
      known = recent_.emplace(last.process.pid, onward_from(last, now)).first;
    const Onward& onward = known->second;
    if (!onward.is_known) return std::nullopt;
    steps.back().cause = onward.cause;
    if (!onward.reader || std::ranges::any_of(steps, [&](const Hop& earlier) {
          return earlier.process.facts.process.pid == onward.reader->facts.process.pid;
        }))
      break;
    steps.push_back({*onward.reader});
  }
  return steps;
}

std::optional<lb_task_facts> OutputTrail::thread_stuck_since(const lb_task_facts& process,
                                                             Instant moment) const {
  const Places places = names_.places();
  const Address head =
      places.as("task_struct", process.actor.task).at("signal.thread_head").address();
  const auto nodes = entries_of_list(places.ram(), head, kMostThreadsOfAProcess);
  for (const Address node : nodes.value_or(std::vector<Address>())) {
    const lb_task_facts thread =
        probes_.describe(places.containing("task_struct", "thread_node", node).address());
    const bool is_blocked = thread.state == LB_BLOCKED || thread.is_asleep_deeply != 0;
    if (is_blocked && thread.process.pid == process.process.pid && thread.asleep_since != 0 &&
        Instant(Nanos(thread.asleep_since)) <= moment)
      return thread;
  }
  return std::nullopt;
}

}  // namespace lockblame::bpf
