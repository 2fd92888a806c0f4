#include "bpf/tracer/loader.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>
#include <lockblame.skel.h>

#include "bpf/tracer/features.h"
#include "bpf/tracer/host_check.h"

// When the kernel lacks a type or kfunc that the probes mention, libbpf searches the modules' BTF
// for it. That search needs CAP_SYS_ADMIN, and without that capability libbpf 1.1 fails the whole
// load. The option btf_custom_path avoids the search for a type, but not the search for a weak
// kfunc. The probes need nothing from a module, so the linker's --wrap replaces libbpf's
// bpf_btf_get_next_id() with this function, which reports that there are no modules. If the
// replacement stops taking effect, test_the_probes_load_without_cap_sys_admin fails.
extern "C" int __wrap_bpf_btf_get_next_id(__u32 /*after*/, __u32* /*next*/) {
  errno = ENOENT;
  return -ENOENT;
}

namespace lockblame::bpf {
namespace {

Features offered_by(const Types& types, const lb_config& config) {
  Features offered;
  for (const Feature& feature : all_features()) {
    if (feature.is_in_the_probes() && feature.is_wanted(config) &&
        (config.locked_down == 0 || feature.outlives_lockdown) &&
        (feature.function == nullptr || types.has_function(feature.function)) &&
        (feature.tracepoint == nullptr || types.has_tracepoint(feature.tracepoint))) {
      offered.insert(feature.name);
    }
  }
  return offered;
}

void switch_on(lockblame_bpf& probes, const Features& chosen) {
  for (const Feature& feature : all_features()) {
    const bool on = chosen.contains(feature.name);
    if (feature.flag != nullptr) const_cast<lb_config&>(probes.rodata->config).*feature.flag = on;
    for (const char* program : feature.programs) {
      bpf_program__set_autoload(bpf_object__find_program_by_name(probes.obj, program), on);
    }
  }
}

void size_tables(lockblame_bpf& probes, const lb_config& config, unsigned cpus) {
  bpf_map__set_max_entries(probes.maps.cpus, cpus);
  bpf_map__set_max_entries(probes.maps.row_tables, 2 * LB_LANES * cpus);
  bpf_map__set_max_entries(probes.maps.row_pool, config.first_shared_row + config.shared_rows);
  bpf_map__set_max_entries(probes.maps.buckets, config.bucket_mask + 1 + LB_MARK_BUCKETS);
  bpf_map__set_max_entries(probes.maps.waits, (config.bucket_mask + 1) * LB_BUCKET_SLOTS);
  bpf_map__set_max_entries(probes.maps.lock_sets, (config.lock_set_mask + 1) / 4 * 5);
  bpf_map__set_max_entries(probes.maps.stacks, config.stack_mask + 1 + LB_SPARE_STACKS);
}

// Returns null, with errno set, if the kernel refuses the probes.
Skeleton try_load(const lb_config& config, const Features& features, unsigned cpus) {
  Skeleton probes(lockblame_bpf__open(), lockblame_bpf__destroy);
  if (!probes) return probes;
  const_cast<lb_config&>(probes->rodata->config) = config;
  switch_on(*probes, features);
  size_tables(*probes, config, cpus);
  if (const int error = lockblame_bpf__load(probes.get())) {
    probes.reset();
    errno = -error;
  }
  return probes;
}

// Whether the kernel accepts a tiny program that calls this helper. The arguments are those of
// bpf_probe_read_kernel(): a buffer, its size and a null address. The program is never run.
bool may_call(bpf_func_id helper) {
  constexpr std::uint8_t kSet = BPF_ALU64 | BPF_MOV;
  const std::array<bpf_insn, 7> code{{{kSet | BPF_X, BPF_REG_1, BPF_REG_10},
                                      {BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, -8},
                                      {kSet, BPF_REG_2, 0, 0, 8},
                                      {kSet, BPF_REG_3},
                                      {BPF_JMP | BPF_CALL, 0, 0, 0, helper},
                                      {kSet, BPF_REG_0},
                                      {BPF_JMP | BPF_EXIT}}};
  const int program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "", "Dual MIT/GPL", code.data(),
                                    code.size(), nullptr);
  return program >= 0 && close(program) == 0;
}

// Throws CannotTrace with the likely fix. Both SELinux and the verifier refuse with EACCES. They
// can be told apart because only SELinux refuses a trivial program too.
[[noreturn]] void explain_refusal(int error) {
  const std::string cause =
      "the kernel refused the probes: " + std::generic_category().message(error);
  const bool refuses_all = !may_call(BPF_FUNC_ktime_get_ns);
  const char* fix = "set LIBBPF_LOG_LEVEL=warn to see why";
  if (error == EPERM) fix = "allow the bpf system call in the seccomp and LSM policies";
  if (error == EACCES && refuses_all) {
    fix =
        "under SELinux, give the container the type spc_t (seLinuxOptions in Kubernetes, "
        "--security-opt label=disable in Podman and Docker)";
  }
  throw CannotTrace(fmt::format("{}; {}", cause, fix));
}

}  // namespace

bool kernel_refuses_reads() {
  return may_call(BPF_FUNC_ktime_get_ns) && !may_call(BPF_FUNC_probe_read_kernel);
}

std::optional<Features> most_that_load(const Features& all, const TryFeatures& loads) {
  if (loads(all)) return all;
  Features accepted;
  if (!loads(accepted)) return std::nullopt;
  for (const std::string_view feature : all) {
    accepted.insert(feature);
    if (!loads(accepted)) accepted.erase(feature);
  }
  return accepted;
}

std::span<const std::byte> object_file_of_probes() {
  std::size_t size = 0;
  const void* bytes = lockblame_bpf__elf_bytes(&size);
  return {static_cast<const std::byte*>(bytes), size};
}

Loaded load_probes(const lb_config& config, const Types& types, unsigned cpus) {
  if (std::getenv("LIBBPF_LOG_LEVEL") == nullptr) libbpf_set_print(nullptr);
  Loaded latest;
  int error = 0;
  const auto loads = [&](const Features& features) {
    // Free the previous attempt first: two sets of tables at once could exceed the agent's memory
    // limit.
    latest = {.features = features};
    latest.skeleton = try_load(config, features, cpus);
    if (latest.skeleton) return true;
    error = errno;
    throw_if_passing(error, "cannot load the probes");
    if (error == EPERM) explain_refusal(error);
    return false;
  };
  const auto chosen = most_that_load(offered_by(types, config), loads);
  if (!chosen || (!latest.skeleton && !loads(*chosen))) explain_refusal(error);
  return latest;
}

}  // namespace lockblame::bpf
