#include "bpf/symbols/kallsyms.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "bpf/arch/arch.h"

namespace lockblame::bpf {
namespace {

constexpr std::array<std::string_view, 12> kMarkers{"_stext",
                                                    "_etext",
                                                    "_sdata",
                                                    "_end",
                                                    "__sched_text_start",
                                                    "__sched_text_end",
                                                    "__lock_text_start",
                                                    "__lock_text_end",
                                                    "__per_cpu_start",
                                                    "__start_orc_unwind_ip",
                                                    "__stop_orc_unwind_ip",
                                                    "__start_orc_unwind"};

// Whether a symbol is of no use here. About half of the kernel's symbols are padding before
// functions, or tables that hold no lock.
bool is_clutter(std::string_view name) {
  constexpr std::array<std::string_view, 9> kPrefixes{"__pfx_",    "__cfi_",   "__ksymtab",
                                                      "__kstrtab", "__crc_",   "__key.",
                                                      "__func__",  "__start_", "__stop_"};
  return name.starts_with("__") &&
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); }) &&
         std::ranges::count(kMarkers, name) == 0;
}

// About half of the kernel's data symbols are made by macros for tracing and start-up. They hold no
// lock, so their names need not be kept.
bool is_lockless_data(std::string_view name) {
  constexpr std::array<std::string_view, 18> kPrefixes{"__SCK__",
                                                       "security_hook_active_",
                                                       "__UNIQUE_ID",
                                                       "__initcall__",
                                                       "__setup_str_",
                                                       "__already_done",
                                                       "__bpf_trace_tp_map_",
                                                       "__TRACE_SYSTEM_",
                                                       "TRACE_SYSTEM_",
                                                       "__tracepoint_",
                                                       "trace_event_fields_",
                                                       "trace_event_type_funcs_",
                                                       "print_fmt_",
                                                       "__event_",
                                                       "event_enter_",
                                                       "event_exit_",
                                                       "__p_syscall_meta_",
                                                       "__syscall_meta_"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

// Whether a name looks like that of a section marker, a lockdep key or an alias of a system call.
// Those take no room of their own, so they share an address with a more useful symbol. Where
// several names have one address, such a name is kept only if there is no other.
bool may_be_sizeless(std::string_view name) {
  const auto base = name.substr(0, name.find('.'));
  return base.ends_with("_key") || base.ends_with("_class") || base.ends_with("_start") ||
         base.ends_with("_end") || base.starts_with("__do_sys_") || base.starts_with("__ia32_");
}

}  // namespace

// Each line of /proc/kallsyms is "ADDRESS TYPE NAME". For a module's symbol, "\t[MODULE]" follows.
std::pair<SymbolTable, SymbolTable> SymbolTable::parse(std::istream& text, Wanted wanted) {
  SymbolTable kernel;
  SymbolTable modules;
  std::string last_module;
  std::uint16_t module_number = 0;
  for (std::string line; std::getline(text, line);) {
    std::uint64_t address = 0;
    const std::string_view rest =
        std::from_chars(line.data(), line.data() + line.size(), address, 16).ptr;
    if (rest.size() < 4 || rest[0] != ' ' || rest[2] != ' ') continue;
    const std::string_view name = rest.substr(3, rest.find('\t', 3) - 3);
    const std::string_view module = rest.substr(3 + name.size());
    if (!module.empty() && !(module.starts_with("\t[") && module.ends_with(']'))) continue;
    if (module.empty() && wanted == Wanted::kModules) continue;
    kernel.note_spinning(name);
    if (address == 0 || is_clutter(name) || module == "\t[bpf]") continue;
    if (module != last_module) ++module_number;
    last_module = module;
    if (!module.empty()) {
      modules.module_names_.resize(module_number + 1);
      modules.module_names_[module_number] = module.substr(2, module.size() - 3);
    }
    (module.empty() ? kernel : modules).add(address, rest[1], name, module_number);
  }
  kernel.sort_out_kernel_sections();
  kernel.keep_one_per_address();
  modules.markers_.clear();
  modules.keep_one_per_address();
  return {std::move(kernel), std::move(modules)};
}

// Learns from a symbol's name how the kernel was built to spin. A kernel that has
// native_pv_lock_init can fall back, in a virtual machine, to spinning without a queue, which is
// not traced. A kernel that also has the paravirtual slow path avoids that if the hypervisor helps.
void SymbolTable::note_spinning(std::string_view name) {
  const Spinning shown = name == "native_pv_lock_init" ? Spinning::kUnqueuedInGuests
                         : name == "__pv_queued_spin_lock_slowpath"
                             ? Spinning::kAsTheHypervisorAllows
                             : Spinning::kAlwaysQueued;
  spinning_ = std::max(spinning_, shown);
}

void SymbolTable::add(std::uint64_t address, char type, std::string_view name,
                      std::uint16_t module) {
  if (const auto* marker = std::ranges::find(kMarkers, name); marker != kMarkers.end()) {
    markers_[*marker] = address;
    return;
  }
  const auto is_one_of = [&](std::string_view types) { return types.find(type) != types.npos; };
  const SymbolKind kind = is_one_of("tTwW")    ? SymbolKind::kFunction
                          : is_one_of("dDbBa") ? SymbolKind::kData
                                               : SymbolKind::kOther;
  entries_.push_back({address, static_cast<std::uint32_t>(names_.size()), module, kind});
  names_.append(name).push_back('\0');
}

// Tells functions from data by the section that each symbol lies in. The type letters in kallsyms
// cannot be trusted for this, because some kernels mark their data as text.
void SymbolTable::sort_out_kernel_sections() {
  for (SymbolEntry& entry : entries_) {
    entry.kind = between(entry.start, "_stext", "_etext") ? SymbolKind::kFunction
                 : between(entry.start, "_sdata", "_end") ? SymbolKind::kData
                                                          : SymbolKind::kOther;
  }
  std::erase_if(entries_,
                [](const SymbolEntry& entry) { return entry.kind == SymbolKind::kOther; });
  for (const char* end : {"_etext", "_end"}) {
    if (!markers_.contains(end)) continue;
    entries_.push_back(
        {markers_[end], static_cast<std::uint32_t>(names_.size()), 0, SymbolKind::kOther});
  }
  names_.push_back('\0');
}

void SymbolTable::keep_one_per_address() {
  std::ranges::sort(entries_, [&](const SymbolEntry& a, const SymbolEntry& b) {
    if (a.start != b.start) return a.start < b.start;
    return std::pair(may_be_sizeless(name_of(a)), a.name) <
           std::pair(may_be_sizeless(name_of(b)), b.name);
  });
  const auto same_start = [](const SymbolEntry& a, const SymbolEntry& b) {
    return a.start == b.start;
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), same_start), entries_.end());
  // A run of data symbols that hold no lock shrinks to its first entry, without a name. That entry
  // is needed to mark where the symbol before the run ends.
  const auto lockless = [&](const SymbolEntry& entry) {
    return entry.kind == SymbolKind::kData && is_lockless_data(name_of(entry));
  };
  const auto same_run = [&](const SymbolEntry& a, const SymbolEntry& b) {
    return lockless(a) && lockless(b);
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), same_run), entries_.end());
  std::string packed;
  for (SymbolEntry& entry : entries_) {
    const std::string_view name = lockless(entry) ? "" : name_of(entry);
    entry.name = packed.size();
    packed.append(name).push_back('\0');
  }
  names_ = std::move(packed);
  names_.shrink_to_fit();
  entries_.shrink_to_fit();
}

// A symbol's size is the distance to the next symbol. The last symbol of a module's section has no
// next one, so it is taken to reach at most to the end of its page.
Symbol SymbolTable::symbol(std::size_t index) const {
  const SymbolEntry& entry = entries_[index];
  std::uint64_t size = arch::page_size() - entry.start % arch::page_size();
  if (index + 1 < entries_.size()) {
    const SymbolEntry& next = entries_[index + 1];
    const bool same_section = next.module == entry.module && next.kind == entry.kind;
    const std::uint64_t gap = next.start - entry.start;
    size = same_section || !markers_.empty() ? gap : std::min(size, gap);
  }
  const bool is_in_a_module = entry.module < module_names_.size();
  return {name_of(entry), entry.start, size,
          is_in_a_module ? std::string_view(module_names_[entry.module]) : ""};
}

std::optional<Symbol> SymbolTable::find(std::uint64_t address, SymbolKind kind) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &SymbolEntry::start);
  if (after == entries_.begin() || (after - 1)->kind != kind) return std::nullopt;
  const Symbol found = symbol(after - 1 - entries_.begin());
  const bool covers = !found.name.empty() && address - found.start < found.size;
  return covers ? std::optional(found) : std::nullopt;
}

std::optional<Symbol> SymbolTable::function_at(std::uint64_t address) const {
  return find(address, SymbolKind::kFunction);
}

std::optional<Symbol> SymbolTable::data_at(std::uint64_t address) const {
  return find(address, SymbolKind::kData);
}

bool SymbolTable::has_data() const {
  return std::ranges::find(entries_, SymbolKind::kData, &SymbolEntry::kind) != entries_.end();
}

std::uint64_t SymbolTable::address_of(std::string_view name) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const SymbolEntry& entry) { return name_of(entry) == name; });
  return found == entries_.end() ? 0 : found->start;
}

std::vector<Symbol> SymbolTable::functions_named(std::string_view base_name) const {
  std::vector<Symbol> found;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].kind != SymbolKind::kFunction || !name_of(entries_[i]).starts_with(base_name))
      continue;
    if (symbol(i).base_name() == base_name) found.push_back(symbol(i));
  }
  return found;
}

std::uint64_t SymbolTable::marker(std::string_view name) const {
  const auto found = markers_.find(name);
  return found == markers_.end() ? 0 : found->second;
}

bool SymbolTable::between(std::uint64_t address, const char* first, const char* last) const {
  const auto start = markers_.find(first);
  const auto end = markers_.find(last);
  return start != markers_.end() && end != markers_.end() && start->second <= address &&
         address < end->second;
}

bool SymbolTable::is_in_image(std::uint64_t address) const {
  return between(address, "_stext", "_end") || between(address, "_stext", "_etext");
}

bool SymbolTable::is_scheduler_or_lock_code(std::uint64_t address) const {
  return between(address, "__sched_text_start", "__sched_text_end") ||
         between(address, "__lock_text_start", "__lock_text_end");
}

}  // namespace lockblame::bpf
