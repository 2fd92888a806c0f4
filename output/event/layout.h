// Maps each field of an event to its path in the JSON. The writer and the reader both use these
// layout() functions, so they cannot disagree. The dots of a path separate nested keys.
//
// The `io` argument is the writer or the reader, and has a method for each sort of field. An
// `optional` field is left out when it is empty or zero. An `always` field is written even then. An
// `essential` field is always written too, and a reader rejects an event that lacks it. `either`
// writes a flag as one of two words, and `stack` writes a list of frames.
#pragma once

#include <concepts>
#include <type_traits>

#include "output/event/event.h"

namespace lockblame::event {

// Matches a type with or without const, so that one layout() function serves both the writer, which
// passes a const struct, and the reader, which passes a mutable one.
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
  io.optional("limit", cause.limit);
  io.optional("limit_cgroup", cause.limit_cgroup);
  io.optional("estimated", cause.is_estimated);
  io.optional("path", cause.path);
  io.optional("server", cause.server);
}

void layout(auto& io, Is<CpuFacts> auto& cpu) {
  io.always("lost_ns", cpu.lost);
  io.optional("waiter_cpus", cpu.waiter_cpus);
  io.optional("holder_cpus", cpu.holder_cpus);
  io.optional("waiter_weight", cpu.waiter_weight);
  io.optional("holder_weight", cpu.holder_weight);
  io.optional("allowed_cpus", cpu.allowed_cpus);
  io.optional("idle_cpus", cpu.idle_cpus);
}

void layout(auto& io, Is<Party> auto& party) {
  layout(io, party.workload);
  io.optional("process", party.process);
  io.optional("context", party.context);
  io.optional("evidence", party.evidence);
  io.optional("basis", party.basis);
  io.optional("share", party.share);
  io.optional("state", party.state);
  io.optional("delayed", party.delayed);
  io.optional("serves", party.serves);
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

// When reading, start_body() has already set `awaited` to either a lock or a cause.
void layout_awaited(auto& io, Is<Awaited> auto& awaited) {
  if (auto* lock = std::get_if<Lock>(&awaited)) io.optional("lock", *lock);
  if (auto* cause = std::get_if<Cause>(&awaited)) io.optional("cause", *cause);
}

void layout(auto& io, Is<Row> auto& row) {
  io.always("interval_ns", row.interval);
  io.always("relation", row.relation);
  io.optional("unknown_reason", row.unknown_reason);
  io.optional("folded", row.folded);
  layout_awaited(io, row.awaited);
  io.essential("wait", row.wait);
  io.optional("hold", row.hold);
  io.optional("cpu", row.cpu);
  io.optional("waiter", row.waiter);
  io.optional("holder", row.holder);
  io.optional("suspect", row.suspect);
}

void layout(auto& io, Is<LongWait> auto& wait) {
  const bool hang = wait.is_hang();
  io.essential(hang ? "hang.id" : "stall.id", wait.id);
  io.either(hang ? "hang.state" : "stall.state", wait.ongoing, "ended", "ongoing");
  io.essential(hang ? "hang.duration_ns" : "stall.duration_ns", wait.duration);
  io.always(hang ? "hang.waiters" : "stall.waiters", wait.waiters);
  io.optional(hang ? "hang.deadlock" : "stall.deadlock", wait.deadlock);
  io.optional("hang.inherited", wait.inherited);
  io.always("relation", wait.relation);
  io.optional("unknown_reason", wait.unknown_reason);
  layout_awaited(io, wait.awaited);
  if (wait.is_for_a_lock()) io.optional("cause", wait.lock_cause);
  io.essential("waiter", wait.waiter);
  io.optional("holder", wait.holder);
  io.optional("suspect", wait.suspect);
  io.optional("via", wait.via);
  io.optional("root_cause", wait.root_cause);
  io.optional("root_suspect", wait.root_suspect);
}

void layout(auto& io, Is<Incident> auto& incident) {
  io.essential("incident.id", incident.id);
  io.either("incident.state", incident.ongoing, "ended", "ongoing");
  io.essential("incident.began", incident.began);
  io.optional("incident.until", incident.until);
  io.essential("incident.duration_ns", incident.duration);
  io.always("incident.share", incident.share);
  io.optional("incident.waiting_ns", incident.waiting);
  io.optional("incident.deadlock", incident.deadlock);
  io.optional("incident.side_effect", incident.is_side_effect);
  io.always("relation", incident.relation);
  layout_awaited(io, incident.awaited);
  io.essential("waiter", incident.waiter);
  io.optional("culprit", incident.culprit);
  io.optional("suspect", incident.suspect);
  io.optional("via", incident.via);
  io.optional("advice", incident.advice);
  io.optional("finding.harm", incident.finding.harm);
  io.optional("finding.blame", incident.finding.blame);
  io.optional("finding.likely_cause", incident.finding.likely_cause);
  io.optional("finding.what_to_do", incident.finding.what_to_do);
}

void layout(auto& io, Is<Pressure> auto& pressure) {
  io.always("interval_ns", pressure.interval);
  io.essential("pressure.lock_ns", pressure.lock);
  io.essential("pressure.blocking_ns", pressure.blocking);
  io.optional("pressure.cpu_ns", pressure.cpu);
  io.optional("pressure.cpu_full_ns", pressure.cpu_full);
  io.optional("pressure.io_ns", pressure.io);
  io.optional("pressure.memory_ns", pressure.memory);
  io.optional("pressure.throttled_ns", pressure.throttled);
  io.optional("pressure.has_cpu_limit", pressure.has_cpu_limit);
  io.essential("waiter", pressure.waiter);
  io.optional("suspect", pressure.suspect);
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
  io.optional("lockblame.failing_sinks", status.failing_sinks);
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

// `schema` and `type` are not listed here. They decide how the other fields are read, so json.cpp
// and parse.cpp handle them separately.
void layout(auto& io, Is<Event> auto& event) {
  io.essential("@timestamp", event.timestamp);
  io.either("level", event.warning, "info", "warning");
  io.optional("run_id", event.run_id);
  io.always("seq", event.seq);
  io.optional("uptime_ns", event.uptime);
  io.optional("host.name", event.host_name);
  io.optional("host.os.kernel", event.kernel);
  io.optional("message", event.message);
  io.optional("truncated", event.truncated);
  std::visit([&io](auto& body) { layout(io, body); }, event.body);
}

}  // namespace lockblame::event
