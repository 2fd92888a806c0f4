// The probes run inside the slow paths of the kernel's locks, where much that the BPF verifier
// accepts can deadlock. So the probes may use only a short list of map types, helpers and kfuncs.
#include <bpf/libbpf.h>
#include <gelf.h>

#include <fcntl.h>
#include <unistd.h>

#include <memory>
#include <set>
#include <span>
#include <string>

#include <gmock/gmock.h>

namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Names = std::set<std::string>;

const std::set<int> kHelpers{BPF_FUNC_map_lookup_elem,
                             BPF_FUNC_ktime_get_ns,
                             BPF_FUNC_get_smp_processor_id,
                             BPF_FUNC_get_current_task,
                             BPF_FUNC_get_current_task_btf,
                             BPF_FUNC_get_current_cgroup_id,
                             BPF_FUNC_get_current_ancestor_cgroup_id,
                             BPF_FUNC_probe_read_kernel,
                             BPF_FUNC_probe_read_kernel_str,
                             BPF_FUNC_get_stack,
                             BPF_FUNC_get_task_stack,
                             BPF_FUNC_task_pt_regs};
const Names kKfuncs{"bpf_rdonly_cast", "bpf_get_kmem_cache"};

// These are allowed only in programs that the agent runs itself, from its own system calls, and so
// never inside a lock's slow path. Such programs are recognised by their ELF sections, `iter/...`
// and plain `raw_tp`, which no probe on a tracepoint uses.
const std::set<int> kAgentsHelpers{BPF_FUNC_seq_write, BPF_FUNC_snprintf};
const Names kAgentsKfuncs{"bpf_task_from_pid", "bpf_task_release"};

class ObjectFile {
 public:
  explicit ObjectFile(const char* path) : path_(path), file_(open(path, O_RDONLY)) {
    elf_version(EV_CURRENT);
    elf_ = elf_begin(file_, ELF_C_READ, nullptr);
    if (elf_ == nullptr) throw std::runtime_error(std::string("cannot read ") + path);
  }
  ObjectFile(const ObjectFile&) = delete;
  ~ObjectFile() {
    elf_end(elf_);
    close(file_);
  }

  Names offences() {
    check_maps();
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
      if ((header(section).sh_flags & SHF_EXECINSTR) != 0) check_helpers(section);
      if (header(section).sh_type == SHT_REL) check_kfuncs(section);
    }
    return offences_;
  }

  int calls_seen = 0;

 private:
  static GElf_Shdr header(Elf_Scn* section) {
    GElf_Shdr found;
    gelf_getshdr(section, &found);
    return found;
  }

  bool is_run_by_the_agent(Elf_Scn* section) const {
    std::size_t names = 0;
    elf_getshdrstrndx(elf_, &names);
    const std::string name = elf_strptr(elf_, names, header(section).sh_name);
    return name.starts_with("iter/") || name == "raw_tp";
  }

  void check_maps() {
    const std::unique_ptr<bpf_object, void (*)(bpf_object*)> object(bpf_object__open(path_),
                                                                    bpf_object__close);
    ASSERT_TRUE(object);
    bpf_map* map = nullptr;
    bpf_object__for_each_map(map, object.get()) {
      if (bpf_map__type(map) == BPF_MAP_TYPE_ARRAY) continue;
      offences_.insert(std::string("map ") + libbpf_bpf_map_type_str(bpf_map__type(map)));
    }
  }

  void check_helpers(Elf_Scn* section) {
    const Elf_Data* code = elf_getdata(section, nullptr);
    if (code == nullptr) return;
    for (const bpf_insn& each :
         std::span(static_cast<bpf_insn*>(code->d_buf), code->d_size / sizeof(bpf_insn))) {
      if (each.code != (BPF_JMP | BPF_CALL) || each.src_reg != 0) continue;
      ++calls_seen;
      if (kHelpers.contains(each.imm) ||
          (is_run_by_the_agent(section) && kAgentsHelpers.contains(each.imm)))
        continue;
      offences_.insert("helper " + std::to_string(each.imm));
    }
  }

  // Any symbol that the code refers to and the object file does not define must come from the
  // kernel, so it is treated as a kfunc.
  void check_kfuncs(Elf_Scn* relocations) {
    Elf_Scn* code = elf_getscn(elf_, header(relocations).sh_info);
    Elf_Scn* symbols = elf_getscn(elf_, header(relocations).sh_link);
    if ((header(code).sh_flags & SHF_EXECINSTR) == 0) return;
    GElf_Rel relocation;
    for (int i = 0; gelf_getrel(elf_getdata(relocations, nullptr), i, &relocation) != nullptr;
         ++i) {
      GElf_Sym symbol;
      gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(relocation.r_info)),
                  &symbol);
      const std::string name = elf_strptr(elf_, header(symbols).sh_link, symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF || kKfuncs.contains(name)) continue;
      if (!is_run_by_the_agent(code) || !kAgentsKfuncs.contains(name))
        offences_.insert("kfunc " + name);
    }
  }

  const char* path_;
  int file_;
  Elf* elf_;
  Names offences_;
};

TEST(AllowList, TheProbesUseNothingElse) {
  ObjectFile probes(PROBES_OBJECT);
  EXPECT_THAT(probes.offences(), IsEmpty());
  EXPECT_GT(probes.calls_seen, 50);
}

TEST(AllowList, CatchesAMapAHelperAndAKfunc) {
  EXPECT_THAT(ObjectFile(UNSAFE_OBJECT).offences(),
              UnorderedElementsAre("map hash", "helper " + std::to_string(BPF_FUNC_map_update_elem),
                                   "kfunc bpf_task_from_pid"));
}

}  // namespace
