#include "bpf/symbols/lock_namer.h"

#include <map>

#include <fmt/format.h>

#include "bpf/symbols/instance.h"
#include "bpf/symbols/ram.h"
#include "bpf/symbols/recognition.h"
#include "bpf/symbols/slab.h"

namespace lockblame::bpf {
namespace {

using MaybeName = std::optional<LockName>;

// Per-CPU variables are assumed to lie within this many bytes of the start of a CPU's area. That
// leaves room for those of modules, which come after the kernel's.
constexpr std::uint64_t kPerCpuReach = 1 << 20;

// BTF does not give the types of global variables, so this table does. A variable that has the same
// name as its struct needs no entry.
const std::map<std::string_view, std::string_view> kTypeOfGlobal{
    {"init_mm", "mm_struct"},
    {"init_task", "task_struct"},
    {"init_files", "files_struct"},
    {"init_fs", "fs_struct"},
    {"init_signals", "signal_struct"},
    {"init_sighand", "sighand_struct"},
    {"init_net", "net"},
    {"init_pid_ns", "pid_namespace"},
    {"init_ipc_ns", "ipc_namespace"},
    {"init_user_ns", "user_namespace"},
    {"cgrp_dfl_root", "cgroup_root"},
    {"root_task_group", "task_group"},
    {"def_root_domain", "root_domain"},
    {"noop_backing_dev_info", "backing_dev_info"}};

MaybeName as_member(const Memory& memory, const std::optional<LockMember>& member, Address object) {
  if (!member || !member->owner) return std::nullopt;
  LockName found{member->name, "member"};
  if (object == 0) return found;
  found.instance =
      instance_of({memory, member->owner, object + member->owner_offset}, member->owner->name());
  if (found.instance.empty()) {
    found.instance = instance_of({memory, member->whole, object}, member->whole->name());
  }
  return found;
}

std::string with_path(std::string_view variable, const LockMember& member) {
  return fmt::format("{}{}{}", variable, member.path.empty() ? "" : ".", member.path);
}

MaybeName in_node(const LockNamer& namer, const LockPlace& place) {
  const auto type = namer.catalog.find_struct("pglist_data");
  for (const Address node : namer.nodes) {
    if (!type || place.address - node >= type->size()) continue;
    return as_member(namer.memory, find_lock_member(*type, place.address - node, place.flags),
                     node);
  }
  return std::nullopt;
}

MaybeName in_per_cpu_variable(const LockNamer& namer, std::uint64_t offset, unsigned flags) {
  for (const Member& variable : namer.catalog.types->per_cpu_variables()) {
    if (offset - variable.offset >= variable.type.size()) continue;
    const auto member = find_lock_member(variable.type, offset - variable.offset, flags);
    if (!member) return std::nullopt;
    return member->owner ? LockName{member->name, "member"}
                         : LockName{with_path(variable.name, *member), "symbol"};
  }
  return std::nullopt;
}

// kallsyms lists a module's per-CPU variable at per_cpu_start() plus its offset in a CPU's area,
// and not at the address of any CPU's copy. So the offset is turned into that listed address.
MaybeName in_module_per_cpu_variable(const LockNamer& namer, std::uint64_t offset) {
  const Address listed = namer.catalog.symbols->per_cpu_start() + offset;
  const auto symbol = namer.catalog.module_symbols->data_at(listed);
  if (!symbol || symbol->start != listed) return std::nullopt;
  return LockName{std::string(symbol->base_name()), "symbol"};
}

MaybeName in_cpu_area(const LockNamer& namer, const LockPlace& place) {
  const auto queue = namer.catalog.types->per_cpu_variable("runqueues");
  for (std::size_t cpu = 0; queue && cpu < namer.run_queues.size(); ++cpu) {
    const std::uint64_t offset = place.address - (namer.run_queues[cpu] - queue->offset);
    if (namer.run_queues[cpu] == 0 || offset >= kPerCpuReach) continue;
    MaybeName found = in_per_cpu_variable(namer, offset, place.flags);
    if (!found) found = in_module_per_cpu_variable(namer, offset);
    if (!found) continue;
    found->instance = fmt::format("cpu {}", cpu);
    return found;
  }
  return std::nullopt;
}

MaybeName in_global(const LockNamer& namer, const LockPlace& place) {
  const auto symbol = namer.catalog.data_at(place.address);
  if (!symbol) return std::nullopt;
  const std::string_view name = symbol->base_name();
  const std::uint64_t offset = place.address - symbol->start;
  const auto type =
      namer.catalog.find_struct(kTypeOfGlobal.contains(name) ? kTypeOfGlobal.at(name) : name);
  if (type && type->size() <= symbol->size) {
    if (const auto member = find_lock_member(*type, offset, place.flags)) {
      return LockName{with_path(name, *member), "symbol"};
    }
  }
  // The lock's offset in the variable goes in LockName::instance and not in the name. Waits are
  // added up by name, so an array of a thousand locks is then reported as one lock.
  return LockName{std::string(name), "symbol", "",
                  offset == 0 ? "" : fmt::format("+{:#x}", offset)};
}

MaybeName in_page(const LockNamer& namer, const LockPlace& place) {
  const auto page = namer.catalog.find_struct("ptdesc") ? namer.catalog.find_struct("ptdesc")
                                                        : namer.catalog.find_struct("page");
  const auto member = page ? find_lock_member(*page, place.offset, place.flags) : std::nullopt;
  // Newer kernels describe a page table's page with struct ptdesc. The name starts with "page."
  // either way, so that it is the same on every kernel.
  return member ? MaybeName({"page." + member->path, "member"}) : std::nullopt;
}

MaybeName in_slab_object(const LockNamer& namer, const LockPlace& place, const SlabCache& cache) {
  if (place.offset == LB_NO_OFFSET) return std::nullopt;
  const Address object = place.address == 0 ? 0 : place.address - place.offset;
  // The object may be of another type than we think, or may have been freed since the wait. Its
  // pointers are therefore followed only into RAM.
  const Ram ram(namer.memory, namer.catalog, namer.pages);
  if (const auto type = object_type(namer.catalog, cache)) {
    return as_member(ram, find_lock_member(*type, place.offset, place.flags), object);
  }
  if (object == 0) return std::nullopt;
  return as_member(ram, recognise_by_pointers(namer.catalog, ram, place, cache.object_size),
                   object);
}

MaybeName outside_slabs(const LockNamer& namer, const LockPlace& place) {
  if (place.cache == LB_PAGE_CACHE) return in_page(namer, place);
  if (place.address == 0) return std::nullopt;
  for (const auto lookup : {in_node, in_global, in_cpu_area}) {
    if (MaybeName found = lookup(namer, place)) return found;
  }
  return std::nullopt;
}

LockName humbly(const LockPlace& place, const std::optional<SlabCache>& cache,
                std::string_view caller) {
  if (const auto only = recognise_by_caller(caller, place.flags); !only.empty()) {
    return {std::string(only), "member"};
  }
  if (cache && place.offset == LB_NO_OFFSET) return {fmt::format("&{}", cache->label()), "slab"};
  if (cache) return {fmt::format("&{}+{}", cache->label(), place.offset), "slab"};
  return caller.empty() ? LockName{} : LockName{fmt::format("@{}", caller), "caller"};
}

}  // namespace

LockName LockNamer::name(const LockPlace& place, std::string_view caller) const {
  const auto cache = place.cache > LB_PAGE_CACHE
                         ? read_slab_cache(*catalog.types, memory, place.cache)
                         : std::nullopt;
  const MaybeName found =
      cache ? in_slab_object(*this, place, *cache) : outside_slabs(*this, place);
  // An address of 0 stands for all the locks at this offset in this slab cache's objects. One
  // wait's caller says nothing about the others, so it is not used to name them.
  LockName result = found ? *found : humbly(place, cache, place.address != 0 ? caller : "");
  if (cache) result.slab = cache->label();
  return result;
}

}  // namespace lockblame::bpf
