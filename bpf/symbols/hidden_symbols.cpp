#include "bpf/symbols/hidden_symbols.h"

#include <fmt/format.h>

#include <charconv>

namespace lockblame::bpf {
namespace {

struct Answer {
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

// Where the kernel knows no symbol, its words are only the number.
std::optional<Answer> answer_for(std::uint64_t address, const AskKernel& ask) {
  const std::string words = ask(address);
  const std::size_t offset = words.find("+0x");
  const std::size_t size = words.find("/0x", offset);
  if (size == words.npos) return std::nullopt;
  const std::uint64_t start = address - hex_after(words, offset);
  const std::uint64_t end = start + hex_after(words, size);
  if (end <= address) return std::nullopt;
  Answer answer{words.substr(0, offset), start, end};
  if (const std::size_t open = words.find(" ["); open != words.npos)
    answer.module = words.substr(open + 2, words.find_first_of(" ]", open + 2) - open - 2);
  return answer;
}

// Long strides get near the image's start, and single symbols then reach it.
std::optional<Answer> first_symbol(std::uint64_t any_function, const AskKernel& ask) {
  std::optional<Answer> first = answer_for(any_function, ask);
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

// The listing is in the order of addresses. Of several names for one, the kernel tells the first.
std::string with_addresses(std::istream& listing, std::uint64_t any_function,
                           const AskKernel& ask) {
  std::string text;
  std::optional<Answer> next = first_symbol(any_function, ask);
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
      // Past the last symbol, only the marks of a section's end are known: they lie just there.
      if (end != 0 && (name == "_etext" || name == "_end"))
        text += fmt::format("{:x}{}\n", end, line.substr(type));
      continue;
    }
    if (address != 0) text += fmt::format("{:x}{}\n", address, line.substr(type));
  }
  // If the two fell out of step, the last addresses were given to the wrong names.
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
