#include "bpf/tracer/blockers/blocker_finder.h"

#include <sys/syscall.h>

#include <algorithm>
#include <set>

#include <boost/container_hash/hash.hpp>

#include "bpf/arch/arch.h"
#include "bpf/symbols/awaited.h"
#include "bpf/symbols/mutexes.h"
#include "bpf/symbols/paths.h"

namespace lockblame::bpf {
namespace {

constexpr std::size_t kMostLocksResolved = 16;
constexpr std::size_t kMostTasksConsidered = 32;

// Each pid namespace has a radix tree that maps its thread ids to tasks. This gives the address of
// the pointer to that tree's root, for the namespace that the task lives in. The probes need it to
// look up an id as the task's own container sees it, or to list that container's tasks.
Address thread_tree_of(const Places& places, Address task) {
  const Object id = places.as("task_struct", task).at("thread_pid");
  return id.at("numbers")[id.at("level").number()].at("ns.idr.idr_rt.xa_head").address();
}

Address written_file_of(const SavedTask& task) {
  const auto call = task.sleeper.sleep.syscall;
  if (call >= LB_SYSCALLS) return 0;
  return task.call_objects.files[call == SYS_splice ? 2 : call == SYS_tee ? 1 : 0];
}

bool looks_up_the_same_name(const SavedTask& one, const SavedTask& other) {
  return one.reach.searched_directory == other.reach.searched_directory &&
         one.call_objects.searched_name == other.call_objects.searched_name;
}

}  // namespace

std::optional<std::vector<lb_task_facts>> BlockerFinder::processes_with(std::uint64_t key,
                                                                        Instant now,
                                                                        const FileTest& fits) {
  const auto files = open_files_.with_key(key, now);
  if (!files) return std::nullopt;
  std::vector<lb_task_facts> processes;
  std::set<std::uint32_t> pids;
  for (const lb_open_file& file : *files) {
    if (fits && !fits(file)) continue;
    const lb_task_facts facts = probes_.describe(file.task);
    if (facts.state != LB_GONE && pids.insert(facts.process.pid).second) processes.push_back(facts);
  }
  return processes;
}

// The process that asked for a lock may have exited and left the file to its children, as flock(1)
// does in a script. So the pid that the kernel recorded is trusted only for a POSIX lock, which
// children do not inherit. Otherwise the holder is found by searching the open files.
std::optional<HolderChoice> BlockerFinder::owner_of(const FileLock& lock, const lb_actor& waiter,
                                                    Nanos age, Instant now) {
  if (lock.is_for_a_remote_client) return HolderChoice{.reason = Reason::kRemote};
  const lb_task_facts asker = probes_.describe_thread(lock.pid);
  const bool is_alive = asker.state != LB_GONE;
  const auto owns_the_lock = [&](Address task) {
    return names_.places().as("task_struct", task).at("files").number() == lock.owner;
  };
  if (!lock.is_owned_by_its_file() && is_alive && owns_the_lock(asker.actor.task))
    return choose_holder({asker}, workload_of_);
  // A workload's processes often take turns at their own locks. Searching all descriptors for each
  // such short wait would cost too much, so the holder is left unknown for the first second.
  if (is_alive && age < std::chrono::seconds(1) &&
      are_one_workload(asker.actor.cgroup, waiter.cgroup))
    return std::nullopt;
  const auto processes = processes_with(lock.file, now, [&](const lb_open_file& file) {
    return lock.is_owned_by_its_file() || owns_the_lock(file.task);
  });
  return processes ? std::optional(choose_holder(*processes, workload_of_)) : std::nullopt;
}

void BlockerFinder::keep_one_lock_of_each_workload(std::vector<FileLock>& locks) const {
  std::set<std::uint64_t> workloads;
  std::erase_if(locks, [&](const FileLock& lock) {
    const lb_task_facts asker = probes_.describe_thread(lock.pid);
    return asker.state != LB_GONE && !workloads.insert(workload_of_(asker.actor.cgroup)).second;
  });
}

Blocker BlockerFinder::of_file_lock(const FileLock& request, const lb_actor& waiter, Nanos age,
                                    Instant now) {
  const Places places = names_.places();
  const Address inode = places.as("file", request.file).at("f_inode").number();
  Blocker found{.object = boost::hash_value(
                    std::tuple(inode, request.start, request.end, request.type, request.flags)),
                .evidence = Evidence::kOwner,
                .path = path_of_file(places, request.file, root_of(places, waiter.task))};
  std::vector<FileLock> locks = locks_in_the_way(places, request);
  // Finding the holder of a lock can take a search of all open files, so only a few are looked up.
  // If there are still too many after keeping one of each workload, no holder is named, because a
  // lock that was skipped could belong to a different workload than those that were checked.
  if (locks.size() > kMostLocksResolved) keep_one_lock_of_each_workload(locks);
  if (locks.size() > kMostLocksResolved) {
    found.reason = Reason::kReaders;
    return found;
  }
  // Several read locks can be in the way at once. A holder in the waiter's own workload is named
  // only if no other workload holds any of them.
  std::map<std::uint64_t, Holder> others;
  found.is_known = !locks.empty();
  for (const FileLock& lock : locks) {
    const auto choice = owner_of(lock, waiter, age, now);
    found.is_known = found.is_known && choice;
    if (!choice) continue;
    if (!choice->holder) {
      found.reason = choice->reason;
    } else if (const auto cgroup = choice->holder->facts.actor.cgroup;
               are_one_workload(cgroup, waiter.cgroup)) {
      found.holder = choice->holder;
    } else {
      others.emplace(workload_of_(cgroup), *choice->holder);
    }
  }
  if (others.size() > 1) found.reason = Reason::kReaders;
  if (others.size() == 1) found.holder = others.begin()->second;
  if (found.reason != Reason::kNone) found.holder.reset();
  return found;
}

std::optional<Blocker> BlockerFinder::of_file_lock(const SavedTask& task, Instant now) {
  const auto request = awaited_file_lock(names_.places(), task.stack_words());
  if (!request) return std::nullopt;
  return of_file_lock(*request, task.actor, now - task.asleep_since(), now);
}

Blocker BlockerFinder::of_output(const FullOutput& output, std::uint32_t writers_pid, Instant now) {
  Blocker found{.object = output.object,
                .evidence = Evidence::kReader,
                .path = output.path,
                .progress = output.progress};
  auto readers = processes_with(output.reader_key, now, [&](const lb_open_file& file) {
    return is_reader_of(names_.places(), output, file);
  });
  found.is_known = readers.has_value();
  if (!readers) return found;
  if (readers->size() > 1)
    std::erase_if(*readers, [&](auto& each) { return each.process.pid == writers_pid; });
  static_cast<HolderChoice&>(found) = choose_holder(std::move(*readers), workload_of_);
  return found;
}

std::optional<Blocker> BlockerFinder::of_output(const SavedTask& task, std::string_view function,
                                                Instant now) {
  // Skip 32-bit programs, for which `code` is 0. They pass the descriptor in a different register,
  // so the wrong file would be examined.
  if (user_registers_of(probes_, names_, task).code == 0) return std::nullopt;
  const Places places = names_.places();
  const auto output =
      function == "unix_wait_for_peer"
          ? awaited_unix_socket(places, task.stack_words())
          : full_output(places, written_file_of(task), root_of(places, task.actor.task));
  if (!output) return std::nullopt;
  return of_output(*output, probes_.describe(task.actor.task).process.pid, now);
}

std::optional<Blocker> BlockerFinder::of_mutex(const SavedTask& task) const {
  if (task.sleeper.sleep.syscall != SYS_futex) return std::nullopt;
  const auto [address, operation, value, timeout] =
      user_registers_of(probes_, names_, task).arguments;
  const Program program = names_.program_of(task.actor.task);
  const auto mutex = awaited_mutex(
      {address, static_cast<std::uint32_t>(operation), static_cast<std::uint32_t>(value)},
      [&program](Address word) { return program.half_word_at(word); });
  if (!mutex || timeout != 0) return std::nullopt;
  const lb_task_facts waiter = probes_.describe(task.actor.task);
  Blocker found{.object = boost::hash_value(std::pair(waiter.process.pid, address)),
                .evidence = Evidence::kOwner,
                .is_known = mutex->owner != 0,
                .inherits_priority = mutex->inherits_priority};
  const lb_task_facts owner =
      probes_.describe_thread(mutex->owner, thread_tree_of(names_.places(), task.actor.task));
  // The owner's thread id comes from the program's own memory, so it could be anything. It is
  // trusted only if that thread is in the waiter's workload and, for a private mutex, in the
  // waiter's process.
  const bool is_its_own = owner.state != LB_GONE &&
                          (!mutex->is_private || owner.process.pid == waiter.process.pid) &&
                          are_one_workload(owner.actor.cgroup, waiter.actor.cgroup);
  if (is_its_own) {
    found.holder = {owner, true};
  } else if (mutex->is_private && owner.process.pid != waiter.process.pid) {
    found.reason = Reason::kAbandoned;
  } else {
    // This mutex is shared between processes, so its owner may be alive in another pid namespace.
    // It cannot be called abandoned.
    found.is_known = false;
  }
  return found;
}

// The first process of a pid namespace cannot finish exiting until all the others have exited and
// been reaped. This names a process that is still alive, if there is one. Otherwise it names the
// parent that has not reaped its child. The living process comes first because that parent may be
// waiting for it too.
std::optional<Blocker> BlockerFinder::of_exit(const SavedTask& task) const {
  const Places places = names_.places();
  const Address tree = thread_tree_of(places, task.actor.task);
  if (tree == 0) return std::nullopt;
  std::vector<Address> remaining;
  probes_.scan_namespace(tree, [&](const lb_sleeper& each) {
    if (remaining.size() < kMostTasksConsidered) remaining.push_back(each.sleep.task);
  });
  const std::uint32_t own_pid = probes_.describe(task.actor.task).process.pid;
  Blocker found{.object = tree, .evidence = Evidence::kParent};
  for (const Address each : remaining) {
    const lb_task_facts facts = probes_.describe(each);
    if (facts.process.pid == own_pid) continue;
    if (facts.state != LB_GONE) {
      found.holder = {facts, true};
      found.evidence = Evidence::kSurvivor;
      break;
    }
    const lb_task_facts parent =
        probes_.describe(places.as("task_struct", each).at("parent").number());
    if (!found.holder && parent.state != LB_GONE && parent.process.pid != own_pid)
      found.holder = {parent, parent.threads == 1};
  }
  if (!found.holder) found.reason = Reason::kUnseen;
  return found;
}

// When several tasks look up the same name in the same directory, only the first asks the file
// system, and the others wait for it in d_alloc_parallel(). Returns the first task's thread id, or
// 0 if it is not found.
std::uint32_t BlockerFinder::first_to_look_up(const SavedTask& task) const {
  std::multimap<std::uint64_t, std::uint32_t> oldest_first;
  std::vector<Address> near;
  probes_.scan(
      LB_TASKS_NEAR_LOCK, [&](const lb_sleeper& each) { near.push_back(each.sleep.task); },
      task.reach.searched_directory);
  for (const Address each : near) {
    const lb_task_facts facts = probes_.describe(each);
    oldest_first.emplace(facts.asleep_since, facts.actor.tid);
  }
  for (std::size_t tried = 0; const auto& [since, tid] : oldest_first) {
    if (++tried > kMostTasksConsidered) break;
    const SavedTask other = saved_task(probes_, names_, tid);
    if (other.frames.empty() || !looks_up_the_same_name(task, other)) continue;
    const Stack stack = symbolise(names_.catalog(), other.frames, Doing::kSleeping);
    if (std::ranges::count(stack.functions(), "d_alloc_parallel") == 0) return tid;
  }
  return 0;
}

std::optional<Blocker> BlockerFinder::of_lookup(const SavedTask& task) {
  if (task.reach.searched_directory == 0) return std::nullopt;
  Blocker found{.object = boost::hash_value(
                    std::pair(task.reach.searched_directory, task.call_objects.searched_name)),
                .evidence = Evidence::kStack};
  if (first_lookups_.size() > kMostTasksConsidered) first_lookups_.clear();
  std::uint32_t& tid = first_lookups_[found.object];
  SavedTask first = saved_task(probes_, names_, tid);
  if (!looks_up_the_same_name(task, first) &&
      lookup_scans_.run([&] { tid = first_to_look_up(task); }))
    first = saved_task(probes_, names_, tid);
  if (looks_up_the_same_name(task, first) && tid != task.actor.tid)
    found.holder = {probes_.describe(first.actor.task), true};
  return found;
}

Blocker BlockerFinder::served_by(std::uint64_t object, std::uint64_t key, Instant now,
                                 const FileTest& fits) {
  Blocker found{.object = object, .evidence = Evidence::kServer};
  if (auto servers = processes_with(key, now, fits))
    found.holder = choose_holder(std::move(*servers), workload_of_).holder;
  return found;
}

std::optional<Blocker> BlockerFinder::of_scanner(const SavedTask& task, Instant now) {
  const Address group = awaited_scanner(names_.places(), task.stack_words());
  return group == 0 ? std::nullopt : std::optional(served_by(group, group, now, {}));
}

// The search of open files looks for every open /dev/fuse at once, and its result is cached. That
// result may date from before this connection's server started, so search again if it has no server
// for the connection.
Blocker BlockerFinder::of_fuse_connection(Address connection, Instant now) {
  const auto serves_it = [&](const lb_open_file& file) {
    return fuse_connection_served_by(names_.places(), file) == connection;
  };
  Blocker found = served_by(connection, LB_ANY_DEV_FUSE, now, serves_it);
  if (found.holder || !open_files_.expire(LB_ANY_DEV_FUSE, now)) return found;
  return served_by(connection, LB_ANY_DEV_FUSE, now, serves_it);
}

}  // namespace lockblame::bpf
