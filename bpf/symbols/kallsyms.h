// A compact table of the kernel's symbols, from /proc/kallsyms. Only functions and writable data
// are kept.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lockblame::bpf {

struct Symbol {
  std::string_view name;
  std::uint64_t start = 0;
  std::uint64_t size = 0;   // as far as the next symbol
  std::string_view module;  // empty for the kernel's own

  // The name without the compiler's suffix: "rwsem_wake" for "rwsem_wake.isra.0".
  [[nodiscard]] std::string_view base_name() const { return name.substr(0, name.find('.')); }
};

class SymbolTable {
 public:
  enum class Wanted : std::uint8_t { kAll, kModules };
  // Parses /proc/kallsyms into two tables: the kernel's own symbols, and those of all modules. Both
  // are empty if the addresses are hidden.
  static std::pair<SymbolTable, SymbolTable> parse(std::istream& text,
                                                   Wanted wanted = Wanted::kAll);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has_data() const;
  [[nodiscard]] std::optional<Symbol> function_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<Symbol> data_at(std::uint64_t address) const;

  // These two look a symbol up by name, with a slow linear search. address_of() gives 0 if there is
  // no such symbol.
  [[nodiscard]] std::uint64_t address_of(std::string_view name) const;
  [[nodiscard]] std::vector<Symbol> functions_named(std::string_view base_name) const;

  // The address that kallsyms counts per-CPU variables from. It is 0 on older kernels.
  [[nodiscard]] std::uint64_t per_cpu_start() const { return marker("__per_cpu_start"); }
  // The address of a symbol that marks a section's start or end, such as "_etext", or 0. Only those
  // in kMarkers, in kallsyms.cpp, are kept.
  [[nodiscard]] std::uint64_t marker(std::string_view name) const;

  // Whether the address is in the scheduler's section of code, which also has the sleeping locks,
  // or in the spinlocks' section.
  [[nodiscard]] bool is_scheduler_or_lock_code(std::uint64_t address) const;

  [[nodiscard]] bool is_in_image(std::uint64_t address) const;

  // How an x86 kernel was built to spin in a virtual machine. Only queued spinning is traced. This
  // is learnt from the names of symbols, so it is known even when their addresses are hidden.
  enum class Spinning { kUnknown, kAlwaysQueued, kUnqueuedInGuests, kAsTheHypervisorAllows };
  [[nodiscard]] Spinning spinning() const { return spinning_; }
  void take_spinning_from(const SymbolTable& fuller) { spinning_ = fuller.spinning_; }

 private:
  void note_spinning(std::string_view name);

  enum class SymbolKind : std::uint8_t { kFunction, kData, kOther };

  struct SymbolEntry {
    std::uint64_t start;
    std::uint32_t name;  // offset in names_
    std::uint16_t module;
    SymbolKind kind;
  };

  void add(std::uint64_t address, char type, std::string_view name, std::uint16_t module);
  void sort_out_kernel_sections();
  void keep_one_per_address();
  [[nodiscard]] std::optional<Symbol> find(std::uint64_t address, SymbolKind kind) const;
  [[nodiscard]] Symbol symbol(std::size_t index) const;
  [[nodiscard]] std::string_view name_of(const SymbolEntry& entry) const {
    return &names_[entry.name];
  }
  [[nodiscard]] bool between(std::uint64_t address, const char* first, const char* last) const;

  std::vector<SymbolEntry> entries_;
  std::string names_;
  std::vector<std::string> module_names_;  // indexed by SymbolEntry::module
  Spinning spinning_ = Spinning::kUnknown;
  std::unordered_map<std::string_view, std::uint64_t> markers_;
};

}  // namespace lockblame::bpf
