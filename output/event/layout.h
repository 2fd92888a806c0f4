// Where each field of an event stands in its JSON. Writing and reading both follow this one map.
//
// An Io has `optional` for what is absent while empty or zero, `always` for what is written
// regardless, `essential` for what a reader also cannot do without, `either` for a flag spelled
// as one of two words, and `stack` for frames. The dots of a path separate nested keys.
#pragma once

#include <concepts>
#include <type_traits>

#include "output/event/event.h"

namespace lockblame::event {

// Const for a writer, mutable for a reader.
template <class Actual, class Plain>
concept Is = std::same_as<std::remove_const_t<Actual>, Plain>;

void layout(auto& io, Is<Workload> auto& workload) {
  io.optional("name", workload.name);
  io.optional("role", workload.role);
  io.optional("cgroup.id", workload.cgroup_id);
  io.optional("cgroup.path", workload.cgroup_path);
  io.optional("cgroup.ancestors", workload.cgroup_ancestors);
  io.optional("container.id", workload.container_id);
  io.optional("container.name", workload.container_name);
  io.optional("container.image.name", workload.image);
  io.optional("container.runtime", workload.runtime);
  io.optional("container.outer_id", workload.outer_id);
  io.optional("k8s.namespace.name", workload.k8s_namespace);
  io.optional("k8s.pod.name", workload.pod_name);
  io.optional("k8s.pod.uid", workload.pod_uid);
  io.optional("k8s.pod.qos", workload.pod_qos);
  io.optional("k8s.container.name", workload.k8s_container);
  io.optional("k8s.owner.kind", workload.owner_kind);
  io.optional("k8s.owner.name", workload.owner_name);
  io.optional("unit", workload.unit);
  io.optional("labels", workload.labels);
}

void layout(auto& io, Is<Process> auto& process) {
  io.optional("pid", process.pid);
  io.optional("name", process.name);
  io.optional("thread.id", process.thread_id);
  io.optional("thread.name", process.thread_name);
  io.optional("command_line", process.command_line);
}

void layout(auto& io, Is<Lock> auto& lock) {
  io.optional("name", lock.name);
  io.optional("name_source", lock.name_source);
  io.optional("kind", lock.kind);
  io.optional("mode", lock.mode);
  io.optional("slab", lock.slab);
  io.optional("instance", lock.instance);
  io.optional("path", lock.path);
  io.optional("address", lock.address);
}

void layout(auto& io, Is<Cause> auto& cause) {
  io.optional("kind", cause.kind);
  io.optional("function", cause.function);
  io.optional("device", cause.device);
  io.optional("filesystem", cause.filesystem);
}

void layout(auto& io, Is<Party> auto& party) {
  layout(io, party.workload);
  io.optional("process", party.process);
  io.optional("context", party.context);
  io.optional("evidence", party.evidence);
  io.optional("basis", party.basis);
  io.optional("share", party.share);
  io.optional("state", party.state);
  io.optional("cause", party.cause);
  io.optional("lock", party.lock);
  io.optional("syscall", party.syscall);
  io.optional("caller", party.caller);
  io.stack("stack", party.stack);
  io.stack("user_stack", party.user_stack);
}

void layout(auto& io, Is<Wait> auto& wait) {
  io.essential("count", wait.count);
  io.essential("total_ns", wait.total);
  if (wait.count > 0) {
    io.always("min_ns", wait.min);
    io.always("max_ns", wait.max);
  }
  io.always("over_10us", wait.over[0]);
  io.always("over_100us", wait.over[1]);
  io.always("over_1ms", wait.over[2]);
  io.always("over_10ms", wait.over[3]);
  io.always("over_100ms", wait.over[4]);
}

void layout(auto& io, Is<Hold> auto& hold) {
  io.always("count", hold.count);
  io.always("total_ns", hold.total);
  io.always("max_ns", hold.max);
}

void layout(auto& io, Is<Contention> auto& row) {
  io.always("interval_ns", row.interval);
  io.optional("relation", row.relation);
  io.optional("unknown_reason", row.unknown_reason);
  io.optional("folded", row.folded);
  io.optional("lock", row.lock);
  io.optional("cause", row.cause);
  io.essential("wait", row.wait);
  io.optional("hold", row.hold);
  io.optional("waiter", row.waiter);
  io.optional("holder", row.holder);
  io.optional("suspect", row.suspect);
}

void layout(auto& io, Is<Stall> auto& stall) {
  const bool hang = stall.hang;
  io.essential(hang ? "hang.id" : "stall.id", stall.id);
  io.either(hang ? "hang.state" : "stall.state", stall.ongoing, "ended", "ongoing");
  io.essential(hang ? "hang.duration_ns" : "stall.duration_ns", stall.duration);
  io.always(hang ? "hang.waiters" : "stall.waiters", stall.waiters);
  io.optional(hang ? "hang.deadlock" : "stall.deadlock", stall.deadlock);
  io.optional("hang.inherited", stall.inherited);
  io.optional("relation", stall.relation);
  io.optional("unknown_reason", stall.unknown_reason);
  hang ? io.optional("lock", stall.lock) : io.always("lock", stall.lock);
  io.optional("cause", stall.cause);
  io.always("waiter", stall.waiter);
  io.optional("holder", stall.holder);
  io.optional("suspect", stall.suspect);
  io.optional("root_cause", stall.root_cause);
}

void layout(auto& io, Is<Pressure> auto& pressure) {
  io.always("interval_ns", pressure.interval);
  io.essential("pressure.lock_ns", pressure.lock);
  io.essential("pressure.blocking_ns", pressure.blocking);
  io.optional("pressure.cpu_ns", pressure.cpu);
  io.optional("pressure.io_ns", pressure.io);
  io.optional("pressure.memory_ns", pressure.memory);
  io.optional("pressure.throttled_ns", pressure.throttled);
  io.essential("waiter", pressure.waiter);
}

void layout(auto& io, Is<Losses> auto& lost) {
  io.always("waits", lost.waits);
  io.always("rows", lost.rows);
  io.always("stacks", lost.stacks);
  io.always("stalls", lost.stalls);
  io.always("events", lost.events);
  io.always("histories", lost.histories);
}

void layout(auto& io, Is<Status> auto& status) {
  io.essential("lockblame.phase", status.phase);
  io.optional("lockblame.version", status.version);
  io.always("lockblame.features", status.features);
  io.always("lockblame.missing", status.missing);
  io.always("lockblame.blind_spots", status.blind_spots);
  io.always("lockblame.cpu_ns", status.cpu);
  io.always("lockblame.memory_bytes", status.memory_bytes);
  io.optional("lockblame.probes.cpu_ns", status.probes.cpu);
  io.optional("lockblame.probes.runs", status.probes.runs);
  io.always("lockblame.workloads.known", status.workloads_known);
  io.always("lockblame.workloads.matched", status.workloads_matched);
  io.always("lockblame.workloads.unnamed", status.workloads_unnamed);
  io.optional("lockblame.workloads.unmatched", status.unmatched);
  io.optional("lockblame.workloads.nearest", status.nearest);
  io.always("lockblame.lost", status.lost);
}

// `schema` and `type` decide how the rest is read, so the writer and the reader handle those.
void layout(auto& io, Is<Event> auto& event) {
  io.essential("@timestamp", event.timestamp);
  io.either("level", event.warning, "info", "warning");
  io.optional("run_id", event.run_id);
  io.always("seq", event.seq);
  io.optional("host.name", event.host_name);
  io.optional("host.os.kernel", event.kernel);
  io.optional("message", event.message);
  io.optional("truncated", event.truncated);
  std::visit([&io](auto& body) { layout(io, body); }, event.body);
}

}  // namespace lockblame::event
