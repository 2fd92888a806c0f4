#include "bpf/symbols/hidden_symbols.h"

#include <fmt/format.h>

#include <charconv>

namespace lockblame::bpf {
namespace {

struct ResolvedSymbol {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string module;  // empty for the kernel's own
};

std::uint64_t hex_after(std::string_view text, std::size_t mark) {
  std::uint64_t number = 0;
  std::from_chars(text.data() + mark + 3, text.data() + text.size(), number, 16);
  return number;
}

// Asks the kernel which symbol covers an address. If it knows none, it replies with the bare
// address, and the result is empty.
std::optional<ResolvedSymbol> answer_for(std::uint64_t address, const AskKernel& ask) {
  const std::string words = ask(address);
  const std::size_t offset = words.find("+0x");
  const std::size_t size = words.find("/0x", offset);
  if (size == words.npos) return std::nullopt;
  const std::uint64_t start = address - hex_after(words, offset);
  const std::uint64_t end = start + hex_after(words, size);
  if (end <= address) return std::nullopt;
  ResolvedSymbol answer{words.substr(0, offset), start, end};
  if (const std::size_t open = words.find(" ["); open != words.npos)
    answer.module = words.substr(open + 2, words.find_first_of(" ]", open + 2) - open - 2);
  return answer;
}

// Finds the first symbol of the kernel's image by walking backwards from any function. Steps of 64
// KiB get near the start quickly, and steps of one symbol then reach it.
std::optional<ResolvedSymbol> first_symbol(std::uint64_t any_function, const AskKernel& ask) {
  std::optional<ResolvedSymbol> first = answer_for(any_function, ask);
  for (const std::uint64_t stride : {1U << 16, 1U}) {
    while (first) {
      auto earlier = answer_for(first->start - stride, ask);
      if (!earlier || !earlier->module.empty()) break;
      first = std::move(earlier);
    }
  }
  return first;
}

}  // namespace

// `listing` is /proc/kallsyms with its addresses hidden, but still in the order of addresses. This
// goes through it, and asks the kernel for one symbol after another in step with it. When several
// names share an address, the kernel replies with the first, so the names that follow it in the
// listing get the same address.
std::string with_addresses(std::istream& listing, std::uint64_t any_function,
                           const AskKernel& ask) {
  std::string text;
  std::optional<ResolvedSymbol> next = first_symbol(any_function, ask);
  std::uint64_t address = 0;
  std::uint64_t end = 0;
  for (std::string line; std::getline(listing, line) && line.find('\t') == line.npos;) {
    const std::size_t type = line.find(' ');
    if (type == line.npos || type + 3 >= line.size()) continue;
    const std::string_view name = std::string_view(line).substr(type + 3);
    if (next && name == next->name) {
      address = next->start;
      end = next->end;
      next = answer_for(end, ask);
      if (next && !next->module.empty()) next.reset();
    } else if (!next) {
      // After the last symbol that the kernel can name, only the markers _etext and _end can be
      // given an address: they lie where that symbol ends.
      if (end != 0 && (name == "_etext" || name == "_end"))
        text += fmt::format("{:x}{}\n", end, line.substr(type));
      continue;
    }
    if (address != 0) text += fmt::format("{:x}{}\n", address, line.substr(type));
  }
  // If the kernel named a symbol that the rest of the listing did not have, the two fell out of
  // step and some addresses are wrong. The whole result is then dropped.
  return next ? "" : text;
}

std::optional<Symbol> AskedSymbols::in_module_at(std::uint64_t address) {
  auto found = known_.upper_bound(address);
  if (found == known_.end() || found->second.start > address) {
    auto answer = answer_for(address, ask_);
    if (!answer || answer->module.empty() || answer->name.starts_with("bpf_prog_"))
      return std::nullopt;
    found = known_
                .try_emplace(answer->end, Known{std::move(answer->name), answer->start,
                                                std::move(answer->module)})
                .first;
  }
  return Symbol{found->second.name, found->second.start, found->first - found->second.start,
                found->second.module};
}

}  // namespace lockblame::bpf
