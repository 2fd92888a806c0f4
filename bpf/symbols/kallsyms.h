// The kernel's symbols, packed: only functions and writable data are kept.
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

  // Without what the compiler adds, as in rwsem_wake.isra.0.
  [[nodiscard]] std::string_view base_name() const { return name.substr(0, name.find('.')); }
};

class SymbolTable {
 public:
  enum class Wanted : std::uint8_t { kAll, kModules };
  // The kernel's table and the modules', from /proc/kallsyms. Hidden addresses leave both empty.
  static std::pair<SymbolTable, SymbolTable> parse(std::istream& text,
                                                   Wanted wanted = Wanted::kAll);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has_data() const;
  [[nodiscard]] std::optional<Symbol> function_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<Symbol> data_at(std::uint64_t address) const;

  // These two search the whole table. The address is 0 if there is no such symbol.
  [[nodiscard]] std::uint64_t address_of(std::string_view name) const;
  [[nodiscard]] std::vector<Symbol> functions_named(std::string_view base_name) const;

  // Where the symbols of per-CPU variables count from: 0 on older kernels.
  [[nodiscard]] std::uint64_t per_cpu_start() const { return marker("__per_cpu_start"); }
  // The address of one of the few marks of a section's start or end that are kept, or 0.
  [[nodiscard]] std::uint64_t marker(std::string_view name) const;

  // In the sections that hold the scheduler with the sleeping locks, or the spinlocks.
  [[nodiscard]] bool is_scheduler_or_lock_code(std::uint64_t address) const;

  [[nodiscard]] bool is_in_image(std::uint64_t address) const;

  // How an x86 kernel can spin under a hypervisor. Names tell that, even with hidden addresses.
  enum class Spinning { kUnknown, kAlwaysQueued, kUnqueuedInGuests, kAsTheHypervisorAllows };
  [[nodiscard]] Spinning spinning() const { return spinning_; }
  void take_spinning_from(const SymbolTable& fuller) { spinning_ = fuller.spinning_; }

 private:
  void note_spinning(std::string_view name);

  enum class Kind : std::uint8_t { kFunction, kData, kOther };

  struct Entry {
    std::uint64_t start;
    std::uint32_t name;  // offset in names_
    std::uint16_t module;
    Kind kind;
  };

  void add(std::uint64_t address, char type, std::string_view name, std::uint16_t module);
  void sort_out_kernel_sections();
  void keep_one_per_address();
  [[nodiscard]] std::optional<Symbol> find(std::uint64_t address, Kind kind) const;
  [[nodiscard]] Symbol symbol(std::size_t index) const;
  [[nodiscard]] std::string_view name_of(const Entry& entry) const { return &names_[entry.name]; }
  [[nodiscard]] bool between(std::uint64_t address, const char* first, const char* last) const;

  std::vector<Entry> entries_;
  std::string names_;
  std::vector<std::string> module_names_;  // by Entry::module
  Spinning spinning_ = Spinning::kUnknown;
  std::unordered_map<std::string_view, std::uint64_t> markers_;
};

}  // namespace lockblame::bpf
