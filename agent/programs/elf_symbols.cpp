#include "agent/programs/elf_symbols.h"

#include <cxxabi.h>
#include <libelf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>

namespace lockblame::agent {
namespace {

constexpr std::size_t kMostHeaders = 512;

// A mangled name can refer back to its own parts, and each reference can double the length of the
// demangled name. A crafted name could use up all memory, so the references are counted first.
bool is_safe_to_demangle(std::string_view name) {
  constexpr int kMostReferences = 12;
  int references = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != 'S' && name[i] != 'T') continue;
    const std::size_t end = name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", i);
    references += end != name.npos && name[end] == '_' ? 1 : 0;
  }
  return references <= kMostReferences;
}

// Demangles C++ names and Rust's usual names, which are mangled in the same way. The hash at the
// end of a Rust name is removed.
std::string demangled(const std::string& name) {
  constexpr std::size_t kLongest = 200;
  constexpr std::size_t kHashLength = 19;
  if (!name.starts_with("_Z") || !is_safe_to_demangle(name)) return name.substr(0, kLongest);
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string text = plain ? plain.get() : name;
  if (text.size() > kHashLength && text.rfind("::h") == text.size() - kHashLength &&
      text.find_first_not_of("0123456789abcdef", text.size() - kHashLength + 3) == text.npos)
    text.resize(text.size() - kHashLength);
  return text.substr(0, kLongest);
}

// libelf allocates memory for as many sections as the header claims, so the counts are checked
// before libelf sees the file.
bool has_modest_header(int file) {
  Elf64_Ehdr header{};
  return pread(file, &header, sizeof header, 0) == sizeof header && header.e_shnum > 0 &&
         header.e_shnum <= kMostHeaders && header.e_phnum <= kMostHeaders;
}

std::optional<std::uint64_t> address_of_offset(Elf* elf, std::uint64_t offset) {
  std::size_t count = 0;
  const Elf64_Phdr* segments = elf64_getphdr(elf);
  if (segments == nullptr || elf_getphdrnum(elf, &count) != 0) return std::nullopt;
  for (const Elf64_Phdr& segment : std::span(segments, count)) {
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
      return offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

const Elf64_Shdr* section_of_type(Elf* elf, std::uint32_t type) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const Elf64_Shdr* header = elf64_getshdr(section);
    if (header != nullptr && header->sh_type == type) return header;
  }
  return nullptr;
}

// Reads the symbol table in pieces, and reads only the name that matches, so that a large program
// needs no extra memory.
std::string search_table(int file, const Elf64_Shdr& table, const Elf64_Shdr& names,
                         std::uint64_t address) {
  std::array<Elf64_Sym, 1024> symbols{};
  for (std::uint64_t done = 0; done < table.sh_size; done += sizeof symbols) {
    const ssize_t size = pread(file, symbols.data(), std::min(sizeof symbols, table.sh_size - done),
                               static_cast<off_t>(table.sh_offset + done));
    if (size <= 0) break;
    for (const Elf64_Sym& symbol : std::span(symbols).first(size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || address - symbol.st_value >= symbol.st_size)
        continue;
      std::array<char, 512> name{};
      const auto place = static_cast<off_t>(names.sh_offset + symbol.st_name);
      return pread(file, name.data(), name.size() - 1, place) > 0 ? name.data() : "";
    }
  }
  return "";
}

}  // namespace

std::string function_in_elf(int file, std::uint64_t offset) {
  if (!has_modest_header(file) || elf_version(EV_CURRENT) == EV_NONE) return "";
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file, ELF_C_READ, nullptr), elf_end);
  const auto address = address_of_offset(elf.get(), offset);
  const Elf64_Shdr* table = section_of_type(elf.get(), SHT_SYMTAB);
  if (table == nullptr) table = section_of_type(elf.get(), SHT_DYNSYM);
  if (!address || table == nullptr || table->sh_size > kLargestSymbolTable) return "";
  const Elf64_Shdr* names = elf64_getshdr(elf_getscn(elf.get(), table->sh_link));
  return names == nullptr ? "" : demangled(search_table(file, *table, *names, *address));
}

}  // namespace lockblame::agent
